#include "learn/least_squares.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/vector.h"

/* Columns multiplied at a time. Only the strips that reach below the diagonal are needed. */
#define STRIP 32
/* An input that is always near 0 still gets this share of the mean input's ridge. */
#define RIDGE_FLOOR 0.01

static double *row_at(const struct least_squares *system, size_t input)
{
	return system->sums + input * (system->outputs + system->inputs);
}

void least_squares_init(struct least_squares *system, size_t inputs, size_t outputs)
{
	*system = (struct least_squares){ inputs, outputs,
					  mem_alloc(inputs, (outputs + inputs) * sizeof(double)) };
}

void least_squares_free(struct least_squares *system)
{
	free(system->sums);
}

void least_squares_add(struct least_squares *system, const float *block, const float *weights,
		       size_t width)
{
	size_t lines = system->outputs + system->inputs;
	float *strip = mem_alloc_aligned(width + system->inputs, STRIP * sizeof(*strip));
	float *products = strip + width * STRIP;

	for (size_t left = 0; left < lines; left += STRIP) {
		size_t columns = MIN(STRIP, lines - left);
		size_t top = MAX(left, system->outputs) - system->outputs;

		for (size_t c = 0; c < columns; c++)
			for (size_t i = 0; i < width; i++)
				strip[i * STRIP + c] = weights[i] * block[(left + c) * width + i];
		vector_product(products,
			       vector_matrix(block + (system->outputs + top) * width,
					     system->inputs - top, width),
			       strip, STRIP);
		for (size_t row = top; row < system->inputs; row++) {
			double *sums = row_at(system, row) + left;

#pragma omp simd
			for (size_t c = 0; c < columns; c++)
				sums[c] += products[(row - top) * STRIP + c];
		}
	}
	free(strip);
}

void least_squares_merge(struct least_squares *system, const struct least_squares *more)
{
	for (size_t i = 0; i < system->inputs * (system->outputs + system->inputs); i++)
		system->sums[i] += more->sums[i];
}

static void subtract(double *to, const double *from, double factor, size_t count)
{
#pragma omp simd
	for (size_t i = 0; i < count; i++)
		to[i] -= factor * from[i];
}

/* Gaussian elimination of a symmetric matrix needs no pivoting, and only its lower half. */
static void eliminate(struct least_squares *system, double ridge)
{
	size_t outputs = system->outputs;
	double floor = 0;

	for (size_t i = 0; i < system->inputs; i++)
		floor += RIDGE_FLOOR * row_at(system, i)[outputs + i] / system->inputs;
	for (size_t i = 0; i < system->inputs; i++)
		row_at(system, i)[outputs + i] += ridge * (row_at(system, i)[outputs + i] + floor);
	for (size_t last = system->inputs; last--;) {
		double *pivot = row_at(system, last);

		/* Rounding has made this input a mix of the others: leave it out. */
		if (!(pivot[outputs + last] > ridge * floor / 2))
			pivot[outputs + last] = INFINITY;
		for (size_t i = 0; i < last; i++)
			subtract(row_at(system, i), pivot,
				 pivot[outputs + i] / pivot[outputs + last], outputs + i + 1);
	}
}

float *least_squares_solve(struct least_squares *system, double ridge)
{
	size_t inputs = system->inputs, outputs = system->outputs;
	float *coefficients = mem_alloc(outputs, inputs * sizeof(*coefficients));

	eliminate(system, ridge);
	for (size_t i = 0; i < inputs; i++) {
		double *row = row_at(system, i);

		for (size_t earlier = 0; earlier < i; earlier++)
			subtract(row, row_at(system, earlier), row[outputs + earlier], outputs);
		for (size_t out = 0; out < outputs; out++)
			coefficients[out * inputs + i] = row[out] /= row[outputs + i];
	}
	return coefficients;
}
