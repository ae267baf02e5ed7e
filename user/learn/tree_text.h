/* Trees in words and in Graphviz's language. Words quote names as they are. */
#pragma once

#include "learn/tree.h"

/* "183 nodes, 92 leaves, depth 15", for the caller to free. */
char *tree_text_size(const struct tree *tree);
/* A line for each branch, indented by its depth. */
void tree_text_print(const struct tree *tree, const struct learner_shape *shape, FILE *out);
/* A subgraph, to go inside a digraph. `id` keeps its nodes apart from those of others. */
void tree_text_graph(const struct tree *tree, const struct learner_shape *shape, size_t id,
		     const char *title, FILE *out);
/* The tests that a row passes on its way down, as far as its first missing value. */
void tree_text_path(const struct tree *tree, const struct learner_shape *shape, const double *row,
		    FILE *out);
