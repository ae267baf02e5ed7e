/* A tree in a model file: its nodes in preorder, so that no file can describe a cycle. */
#pragma once

#include "learn/tree.h"

json_t *tree_file_save(const struct tree *tree);
/* Trusts nothing in `saved`. NULL on failure. */
struct tree *tree_file_load(const json_t *saved, const struct learner_shape *shape);
