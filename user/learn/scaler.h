/*
 * Brings features to one scale, for the learners that measure distances and sums. A missing value
 * becomes the mean of its feature, and a constant feature becomes 0.
 *
 * Scaled rows travel in blocks: a line of `width` floats for each feature, so that one vector holds
 * the same feature of many rows, and then a line of ones, which multiplies a bias.
 */
#pragma once

#include <stdbool.h>

#include "learn/learner.h"

#define SCALER_BLOCK 64	  /* rows; a block of 248 features then fits in a level 1 or 2 cache */
#define SCALER_LIMIT 1e6f /* no scaled value is larger, so that squares and sums stay finite */

#define SCALER_PARAM                                                                       \
	{                                                                                  \
		"log", "1 scales by logarithm and deviation, 0 by range", 1, 0, 0, 1, true \
	}

enum scaler_kind {
	SCALER_LOG,	     /* a signed logarithm, then to mean 0 and deviation 1 */
	SCALER_RANGE,	     /* the training range to 0..1 */
	SCALER_SIGNED_RANGE, /* the training range to -1..1 */
};

/* x becomes (g((x - origin) gain) - centre) stretch, where g is the logarithm or nothing. */
struct scaler {
	size_t features;
	bool log;
	double *origin;
	double *gain;
	float *centre;
	float *stretch;
	float *missing; /* what a missing value becomes */
};

/* `data` has a row at least. Weights count. */
void scaler_fit(struct scaler *scaler, const struct dataset *data, enum scaler_kind kind);
void scaler_free(struct scaler *scaler);

/* Fills a block of vector_width(count) from 1 to SCALER_BLOCK rows, repeating the last row. */
void scaler_apply(const struct scaler *scaler, const double *rows, size_t count, float *block);

/* The member "scaler" of a saved state. Free a scaler that failed to load too. */
void scaler_save(const struct scaler *scaler, json_t *saved);
int scaler_load(struct scaler *scaler, const json_t *saved, size_t features);
void scaler_describe(const struct scaler *scaler, FILE *out);
