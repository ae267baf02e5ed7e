/* Rows of numbers with a class each: all that a learner knows of the world. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/names.h"

/* Well above the 248 features and the few hundred protocols of published work. */
#define DATASET_MAX_FEATURES 4096
#define DATASET_MAX_CLASSES 1000

/* All zeroes is an empty dataset. Name the features before adding a row. */
struct dataset {
	struct names features;
	struct names classes; /* a class may have no rows, as in a fold */
	struct names groups;  /* where rows came from: captures */
	size_t rows;
	size_t capacity;
	double *values; /* row by row; finite, or NAN where missing */
	int32_t *label; /* a number in `classes`, or -1 for none; learners never see -1 */
	int32_t *group; /* a number in `groups`, or -1 */
	double *weight; /* 0 or more; a plain row weighs 1 */
};

static inline double *dataset_row(const struct dataset *data, size_t row)
{
	return data->values + row * data->features.count;
}

/* Makes room for this many rows in all, so that threads may then fill them in. */
void dataset_reserve(struct dataset *data, size_t rows);

/* Appends a row of weight 1 and returns its values, for the caller to fill. */
double *dataset_add_row(struct dataset *data, int32_t label, int32_t group);

/*
 * Copies the listed rows and features, in the order given, to `part`, which needs no preparing.
 * A NULL list means all of them. Classes and groups keep their numbers.
 */
void dataset_subset(struct dataset *part, const struct dataset *data, const uint32_t *rows,
		    size_t row_count, const uint32_t *features, size_t feature_count);

/* Every row's number, class by class and otherwise ascending, for the caller to free. */
uint32_t *dataset_order_by_class(const struct dataset *data);

void dataset_free(struct dataset *data);
