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

struct curve {
	float scale;  /* from a position to a place in the table */
	float start;  /* the position of log_p[0] */
	float last;   /* the last place; one more entry follows it */
	float *log_p; /* owned; both ends hold the floor */
};

/* `kernels` has a slot at least. Returns the number of entries in the table. */
size_t curve_tabulate(struct curve *curve, const struct curve_kernels *kernels, double floor);

static inline float curve_log_p(const struct curve *curve, float position)
{
	float place = (position - curve->start) * curve->scale;
	const float *entry;

	place = place > 0 ? place : 0;
	place = place < curve->last ? place : curve->last;
	entry = curve->log_p + (int32_t)place;
	return entry[0] + (place - (int32_t)place) * (entry[1] - entry[0]);
}
