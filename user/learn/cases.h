/* The training rows that reach a node, how they divide at a test, and their weight by class. */
#pragma once

#include "base/rng.h"
#include "learn/ranks.h"

struct tree_case {
	uint32_t row;
	int32_t label;
	float weight; /* above 0; a part of the row's, below a test of a value that it lacks */
};

/* Functions that take one may change the order of its items. */
struct cases {
	struct tree_case *item;
	size_t count;
};

/* The two sides of a test. */
struct cases_split {
	struct cases side[2];
	struct tree_case *copies; /* holds the sides if values were missing; the caller frees it */
};

/* The classes among some cases, numbered from 0 in the order of their labels. */
struct cases_tally {
	size_t present;
	int32_t label[DATASET_MAX_CLASSES];
	double of_class[DATASET_MAX_CLASSES]; /* weight, by that number */
	double weight;
	double errors;			      /* the weight outside the heaviest class */
	double by_label[DATASET_MAX_CLASSES]; /* zeroes between calls */
};

/* The rows that have weight, or all alike if none has. The caller frees the items. */
struct cases cases_of(const struct dataset *data);

/*
 * Ranks up to `rank` go left. A case with none goes both ways, in proportion to the weight of
 * the others; or with `rng` it goes one way, with those odds. `spare` has room for the cases.
 */
struct cases_split cases_divide(struct cases cases, const struct ranks_column *column,
				uint32_t rank, struct rng *rng, struct tree_case *spare);

/* `tally` is all zeroes, or has been through here before. */
void cases_count(struct cases cases, size_t classes, struct cases_tally *tally);
