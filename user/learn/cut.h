/* The threshold of one feature that gains the most information at a node. */
#pragma once

#include "learn/cases.h"

/* A node, made ready for the search of each feature. */
struct cut_node {
	const struct ranks *ranks;
	struct cases cases;
	const struct cases_tally *tally;
	double min_leaf;
	bool c45; /* a side also needs a tenth of the weight per class, up to 25 */

	/* Set by cut_prepare(). */
	bool whole;	   /* all weights are whole and small, so the entropy table serves */
	uint32_t *payload; /* the caller's room for a number a case */
	uint16_t number[DATASET_MAX_CLASSES]; /* by label: a class's number in the tally */
};

struct cut {
	uint32_t candidates; /* thresholds that left enough on each side; 0 if none did */
	uint32_t below;	     /* the ranks beside the best one */
	uint32_t above;
	double gain;	   /* in bits a case, with none for the cases that lack the value */
	double split_info; /* the entropy of left, right and missing */
};

void cut_prepare(struct cut_node *node);
/* `room` holds two numbers a case. */
struct cut cut_find(const struct cut_node *node, size_t feature, uint64_t *room);
