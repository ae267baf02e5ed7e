/* Prediction for the learners that score a block of scaled rows at a time (see scaler.h). */
#pragma once

#include "learn/scaler.h"

/* The state of such a learner starts with this. */
struct blocks {
	struct scaler scaler;
	size_t classes;
	size_t scratch_lines;
	/* Fills a line of `scores` for each class, in proportion to its probability. */
	void (*score)(const void *state, const float *block, size_t width, float *scratch,
		      float *scores);
};

/* A learner's `predict` and `answer`. */
void blocks_predict(const void *state, const double *rows, size_t count, float *probabilities);
void blocks_answer(const void *state, const double *rows, size_t count,
		   struct learner_answer *answers);

/*
 * Prints " BIAS +WEIGHT NAME..." and a newline, from `count` weights and then a bias, `step` apart.
 * Without `names`, the terms are unit1, unit2 and so on.
 */
void blocks_describe_sum(const float *weights, size_t step, size_t count, const struct names *names,
			 FILE *out);
