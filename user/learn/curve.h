/*
 * A mixture of Gaussian kernels of one deviation, and a table of its logarithm. Positions are in
 * units of a feature's precision, and a value's probability is the mass within half a unit of it.
 */
#pragma once

#include "learn/bayes.h"

/* Kernels sit on a grid this much finer than their deviation, and so does the table. */
#define CURVE_SLOTS_PER_DEVIATION 4
/* Kernels are widened to fit this. Only a class of over 100,000 rows comes near it. */
#define CURVE_MAX_SLOTS 16384
/* Three deviations on each side then fill one unit. */
#define CURVE_MIN_DEVIATION (1.0 / 6)

struct curve_kernels {
	double origin; /* the position of slot 0 */
	double deviation;
	struct bayes_tally slots; /* the weight of the kernels in each */
};

/* Positions that are looked up together. */
#define CURVE_BATCH 32

/* A point of a table, and the rise to the next. */
struct curve_entry {
	float height;
	float slope;
};

/* A height is the logarithm of a probability over the floor, and never below 0. */
struct curve {
	struct curve_entry *entry; /* owned; both ends are 0 */
	float start;		   /* the position of the first entry */
	float scale;		   /* entries to a unit */
	float last;		   /* the number of the last entry */

	/* A lone kernel that is wide needs no entries: its height is peak - (scale (x - start))^2.
	 */
	float peak;
};

/* `kernels` has a slot at least. Returns the number of entries. */
size_t curve_tabulate(struct curve *curve, const struct curve_kernels *kernels, double floor);
/* Adds the height at each of CURVE_BATCH positions to its sum. */
void curve_add(const struct curve *curve, const float *positions, float *sums);
