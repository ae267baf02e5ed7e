/*
 * Training rows as the geometric learners use them: scaled, grouped by class, without the rows
 * that weigh nothing, and with identical rows of a class merged into one point.
 */
#pragma once

#include "learn/scaler.h"

/* Fewer points are learnt sooner than threads start. */
#define POINTS_WORTH_THREADS 1000

struct points {
	size_t count;
	size_t features;
	size_t classes;
	float *values; /* for each point its features, and then a 1 that multiplies a bias */
	int32_t *label;
	int32_t *copies; /* the rows that it stands for */
	double *weight;	 /* their sum */
	size_t *first;	 /* of each class, and then `count` */
	size_t rows;
	double total_weight;
};

/* Fits `scaler` too. Fails if no row has weight; then neither needs freeing. */
int points_make(struct points *points, struct scaler *scaler, const struct dataset *data,
		enum scaler_kind kind);
void points_free(struct points *points);

static inline float *points_at(const struct points *points, size_t point)
{
	return points->values + point * (points->features + 1);
}

/* Writes 1 or more listed points as a block of vector_width(count), repeating the last. */
void points_gather(const struct points *points, const uint32_t *listed, size_t count, float *block);
