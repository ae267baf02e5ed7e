/* Ways to divide and to sample the rows of a dataset. */
#pragma once

#include <stdbool.h>

#include "dataset/dataset.h"

struct folds {
	uint32_t count;
	uint32_t *of_row; /* the fold in which each row is tested; every fold has a row */
};

/*
 * Stratified folds, or with `by_group` folds that keep each group whole and are as stratified as
 * that allows. There are fewer than `wanted` if rows or groups run short, and under 2 is a failure.
 */
int folds_make(struct folds *folds, const struct dataset *data, uint32_t wanted, bool by_group,
	       uint64_t seed);
void folds_free(struct folds *folds);
/* The groups that have rows; 0 if any row has no group. */
size_t folds_count_groups(const struct dataset *data);
/* The rows whose class has no row outside their fold, so that no model can get them right. */
size_t folds_count_unlearnable(const struct folds *folds, const struct dataset *data);

/* Up to `per_class` random rows of each class, ascending, for the caller to free. */
uint32_t *folds_sample(const struct dataset *data, size_t per_class, uint64_t seed, size_t *count);
