/* Test rows whose every feature equals that of some training row. They flatter any learner. */
#pragma once

#include "eval/folds.h"

/* The two have the same features. */
size_t twins_between(const struct dataset *train, const struct dataset *test);
size_t twins_across_folds(const struct dataset *data, const struct folds *folds);
