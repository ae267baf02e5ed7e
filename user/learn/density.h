/*
 * Naive Bayes on numeric features (John and Langley, 1995). The density of a feature in a class is
 * one Gaussian, or a narrow Gaussian kernel on every training value. Either is tabulated once, so
 * classifying takes one look-up whatever the number of training rows.
 */
#pragma once

#include "learn/learner.h"

#define DENSITY_MIN_FLOOR 1e-100

/* The rows of `params` that both learners have. */
#define DENSITY_LOG_PARAM                                                        \
	{                                                                        \
		"log", "1 takes the logarithm of each feature", 1, 0, 0, 1, true \
	}
#define DENSITY_FLOOR_PARAM                                                                      \
	{                                                                                        \
		"floor", "least probability of one value", 1e-20, 1e-75, DENSITY_MIN_FLOOR, 0.01 \
	}

struct density_settings {
	bool logarithm;
	double floor;
	/* A kernel's deviation is this times the class's range over the root of its weight. */
	double kernel_width; /* 0 for one Gaussian */
};

/* NULL if the tables would pass BAYES_MAX_CELLS. */
void *density_train(const struct dataset *data, const struct density_settings *settings);

/* These are a learner's operations. */
void density_predict(const void *state, const double *rows, size_t count, float *probabilities);
json_t *density_save(const void *state);
void *density_load(const json_t *saved, const struct learner_shape *shape);
void density_describe(const void *state, const struct learner_shape *shape, FILE *out);
void density_free(void *state);
