/*
 * Trains a support vector machine that tells two classes apart. Its output is
 * f(x) = sum of beta[i] K(x, point i) + bias. A point of the positive class has a target of 1 and
 * a beta from 0 to its cost; the others have -1, and a beta from minus their cost to 0. The betas
 * sum to 0. A point's residual is its target less its output without the bias.
 */
#pragma once

#include "learn/points.h"
#include "learn/vector.h"

/* K(x, y) = (scale x·y + offset)^degree, but just x·y at degree 1. */
struct smo_kernel {
	size_t degree;
	float scale;
	float offset;
};

struct smo_settings {
	struct smo_kernel kernel;
	double cost;	  /* C, for a point of weight 1 */
	double tolerance; /* of the duality gap, as a share of the objective */
	uint64_t seed;
};

/* Arrays run over the points of the positive class and then those of the negative. */
struct smo_machine {
	size_t count;
	size_t positives;
	uint32_t *point;
	float *beta;
	float *output;
	float *weights; /* at degree 1, the sum of beta[i] point i */
	float bias;
};

/* As vector_product(), but the kernel's value for each row and column. */
void smo_kernel_values(const struct smo_kernel *kernel, float *out, struct vector_view rows,
		       const float *block, size_t width);

/* Both classes have a point. */
void smo_train(struct smo_machine *machine, const struct points *points, size_t positive,
	       size_t negative, const struct smo_settings *settings);
void smo_free(struct smo_machine *machine);
