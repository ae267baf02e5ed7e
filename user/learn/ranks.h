/*
 * A dataset's columns, sorted once: each value becomes its place among the column's distinct
 * values. A node of a tree can then order its rows in linear time, and trees share the work.
 */
#pragma once

#include <stdbool.h>

#include "dataset/dataset.h"

#define RANK_MISSING UINT32_MAX

struct ranks_column {
	uint32_t *rank; /* for each row */
	double *value;	/* for each rank, ascending */
	uint32_t distinct;
	bool has_missing;
};

struct ranks {
	size_t features;
	size_t classes;
	struct ranks_column *column;
	/* n log2 n in units of 1 / RANKS_ENTROPY_UNIT. Sums of these are exact, and quick. */
	int64_t *n_log_n;
	size_t n_limit; /* the highest n in it: the number of rows, or their weight if that is near
			 */
};

#define RANKS_ENTROPY_UNIT 0x1p24

void ranks_make(struct ranks *ranks, const struct dataset *data);
void ranks_free(struct ranks *ranks);
