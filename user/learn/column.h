/* One feature of a dataset, in ascending order. */
#pragma once

#include "learn/ranks.h"

struct column_point {
	double value;
	uint32_t row;
	int32_t label;
};

/* Leaves out missing values and rows of no weight. Equal values stay in the order of their rows. */
struct column {
	struct column_point *point; /* owned */
	size_t count;
};

struct column column_sort(const struct dataset *data, const struct ranks_column *ranked);
