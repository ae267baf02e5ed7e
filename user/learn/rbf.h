/* The trained state of `rbf`, which rbf_train.c makes and rbf.c uses. */
#pragma once

#include "learn/blocks.h"
#include "learn/points.h"

struct rbf {
	struct blocks blocks;
	size_t units;
	bool normalised;  /* the units' activations are scaled to sum to 1 */
	float *centres;	  /* a row for each unit */
	float *sharpness; /* 1 / 2σ² */
	float *weights;	  /* for each class, one for each unit and then a bias */
};

struct rbf_settings {
	size_t units; /* at most; 0 is two for each class */
	double width;
	double ridge;
	uint64_t seed;
};

/* Fills a line for each unit and then a line of ones. */
void rbf_activate(const struct rbf *rbf, const float *block, size_t width, float *activations);
/* Fills in `units` and the arrays, given the rest. */
void rbf_train(struct rbf *rbf, const struct points *points, const struct rbf_settings *settings);
