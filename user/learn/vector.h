/*
 * The vector loops of the geometric learners, compiled for several instruction sets and chosen at
 * run time. No loop adds across lanes in an order that depends on the registers' width, and none
 * fuses a multiplication with an addition, so every CPU gives the same bits.
 *
 * Matrices are stored row by row. Every `width` is a multiple of VECTOR_LANES, and outputs never
 * overlap inputs.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VECTOR_LANES 16

/* GCC builds a copy of the function for each target, and the loader picks one. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* A part of such a function, which each copy compiles for its own target. */
#define VECTOR_INLINE static inline __attribute__((always_inline))

static inline size_t vector_width(size_t count)
{
	return (count + VECTOR_LANES - 1) / VECTOR_LANES * VECTOR_LANES;
}

/* NAN gives `low`. */
static inline float vector_clamp(float value, float low, float high)
{
	value = value > low ? value : low;
	return value < high ? value : high;
}

/* A matrix read one number at a time, at any strides. */
struct vector_view {
	const float *at;
	size_t rows;
	size_t columns;
	size_t row_step;
	size_t column_step;
};

static inline struct vector_view vector_matrix(const float *at, size_t rows, size_t columns)
{
	return (struct vector_view){ at, rows, columns, columns, 1 };
}

/* The transpose of a matrix of `rows` and `columns` whose rows are `step` apart. */
static inline struct vector_view vector_transposed(const float *at, size_t rows, size_t columns,
						   size_t step)
{
	return (struct vector_view){ at, columns, rows, 1, step };
}

/* out = a b, where b has a->columns rows of `width`. */
void vector_product(float *out, struct vector_view a, const float *b, size_t width);
/* As vector_product(), but the squared distance from each row of `a` to each column of b. */
void vector_distances(float *out, struct vector_view a, const float *b, size_t width);
/*
 * The squared distance from a point to VECTOR_LANES boxes, given for each dimension as a row of
 * low ends and a row of high ends. It never exceeds vector_distances() to a point in the box.
 */
void vector_box_distances(float *out, const float *point, size_t dimensions, const float *boxes);

/*
 * Turns each squared distance d into exp(-sharpness d), with a sharpness for each row. `relative`
 * divides each column by its greatest, so that distant points do not vanish.
 */
void vector_gaussians(float *matrix, const float *sharpness, size_t rows, size_t width,
		      bool relative);

/* In place, to 6 digits. */
void vector_sigmoid(float *values, size_t width);
/* sign(x) log(1 + |x|). NAN stays NAN. */
void vector_signed_log(float *values, size_t width);
/* (scale x + offset)^degree */
void vector_polynomial(float *values, size_t width, float scale, float offset, size_t degree);

/* Multiplies each value by the sigmoid's slope where it gave that output. */
void vector_sigmoid_slope(float *values, const float *outputs, size_t width);
/* One step of gradient descent with momentum. */
void vector_descend(float *weights, float *velocity, const float *gradient, size_t width,
		    float rate, float momentum);

void vector_add(float *to, const float *from, float factor, size_t width);
/*
 * Each of the `rivals` rows of `outputs` sets the first row of `tally` against one that follows it.
 * One adds to both the odds against them, from log odds. The other adds 1 to the winner.
 */
void vector_add_odds(float *tally, const float *outputs, size_t rivals, size_t width);
void vector_add_votes(float *tally, const float *outputs, size_t rivals, size_t width);
/* Scales each column to a sum of 1. What is negative or NAN counts as 0; zeroes share equally. */
void vector_normalise(float *matrix, size_t rows, size_t width);
/* For each column, the least or greatest value and the first row that holds it. */
void vector_least(float *least, int32_t *row_of, const float *matrix, size_t rows, size_t width);
void vector_greatest(float *greatest, int32_t *row_of, const float *matrix, size_t rows,
		     size_t width);
/* The sum of the weights whose value is above `level`. */
double vector_weight_above(const float *values, const float *weights, size_t width, float level);

/*
 * An integer that sorts as the non-negative `value` does, but holds `index` in its lowest bits.
 * One vector minimum or maximum of these finds both. `count` is a power of two above `index`.
 */
static inline int32_t vector_rank(float value, int32_t index, int32_t count)
{
	union {
		float real;
		int32_t bits;
	} number = { value };

	return (number.bits & -count) | index;
}
