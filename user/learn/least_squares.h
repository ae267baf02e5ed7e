/* Weighted least squares with a ridge, from normal equations that are summed block by block. */
#pragma once

#include <stddef.h>

/* A row of `sums` is an input. Its columns are products with each output and with earlier inputs.
 */
struct least_squares {
	size_t inputs;
	size_t outputs;
	double *sums;
};

void least_squares_init(struct least_squares *system, size_t inputs, size_t outputs);
void least_squares_free(struct least_squares *system);

/*
 * Adds `width` cases. `block` has a line for each output and then for each input, and `weights` one
 * for them all.
 */
void least_squares_add(struct least_squares *system, const float *block, const float *weights,
		       size_t width);
void least_squares_merge(struct least_squares *system, const struct least_squares *more);

/*
 * The coefficients, a row for each output, for the caller to free. `ridge` is a share of each
 * input's own sum of squares. The sums are used up.
 */
float *least_squares_solve(struct least_squares *system, double ridge);
