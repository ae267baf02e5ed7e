/* The rows that reach a node of an NBTree, with every column sorted. */
#pragma once

#include "learn/discretiser.h"

/* Rows are numbered from 0. It owns its arrays. */
struct part {
	size_t rows;
	size_t features;
	size_t classes;
	int32_t *label;
	double *weight;
	struct column *column;
};

struct part_split {
	size_t feature;
	double threshold;    /* a value up to this goes to side 0 */
	size_t missing_side; /* the side with more rows */
};

struct part part_whole(const struct dataset *data);
/* The rows whose entry in `side` is `wanted`. */
struct part part_take(const struct part *from, const uint8_t *side, uint8_t wanted);
/* The side of each row, for the caller to free. Sets the side of missing values. */
uint8_t *part_divide(const struct part *part, struct part_split *split);
/* The result borrows from `part`. */
struct binned part_discretise(const struct part *part);
void part_free(struct part *part);
