#include "learn/vector.h"

#include <math.h>
#include <sys/param.h>

/* Sums kept in registers at once: enough to hide the latency of an addition. */
#define TILE 4
/* The squares of e^-40 and of 1e-18 are normal floats, and subnormal ones are slow on many CPUs. */
#define EXP_LIMIT 40.0f
#define GAUSSIAN_LIMIT 30.0f
#define NEGLIGIBLE 1e-18f
#define SHARE_MIN 1e-30f
#define SHARE_MAX 1e30f
#define MANTISSA_BITS 23

union number {
	float real;
	int32_t bits;
};

/* Fills `high` rows of `wide` vectors each. */
VECTOR_INLINE void tile(float *restrict out, const struct vector_view *a, const float *row,
			const float *restrict b, size_t width, int high, int wide, bool distance)
{
	float sum[TILE][VECTOR_LANES] = { 0 };

	for (size_t k = 0; k < a->columns; k++, row += a->column_step, b += width) {
#pragma GCC unroll 4
		for (int t = 0; t < high * wide; t++) {
			float x = row[t / wide * a->row_step];
			const float *y = b + t % wide * VECTOR_LANES;

#pragma omp simd
			for (int l = 0; l < VECTOR_LANES; l++)
				sum[t][l] += distance ? (x - y[l]) * (x - y[l]) : x * y[l];
		}
	}
#pragma GCC unroll 4
	for (int t = 0; t < high * wide; t++) {
#pragma omp simd
		for (int l = 0; l < VECTOR_LANES; l++)
			out[t / wide * width + t % wide * VECTOR_LANES + l] = sum[t][l];
	}
}

VECTOR_INLINE void tiles(float *out, const struct vector_view *a, const float *b, size_t width,
			 bool distance)
{
	const float *row = a->at;
	size_t left = a->rows;

	for (; left >= TILE; left -= TILE, row += TILE * a->row_step, out += TILE * width)
		for (size_t at = 0; at < width; at += VECTOR_LANES)
			tile(out + at, a, row, b + at, width, TILE, 1, distance);
	for (; left; left--, row += a->row_step, out += width) {
		size_t at = 0;

		for (; at + TILE * VECTOR_LANES <= width; at += TILE * VECTOR_LANES)
			tile(out + at, a, row, b + at, width, 1, TILE, distance);
		for (; at + 2 * VECTOR_LANES <= width; at += 2 * VECTOR_LANES)
			tile(out + at, a, row, b + at, width, 1, 2, distance);
		if (at < width)
			tile(out + at, a, row, b + at, width, 1, 1, distance);
	}
}

VECTORISED void vector_product(float *out, struct vector_view a, const float *b, size_t width)
{
	tiles(out, &a, b, width, false);
}

VECTORISED void vector_distances(float *out, struct vector_view a, const float *b, size_t width)
{
	tiles(out, &a, b, width, true);
}

VECTORISED void vector_box_distances(float *restrict out, const float *point, size_t dimensions,
				     const float *boxes)
{
	float sum[VECTOR_LANES] = { 0 };

	for (size_t d = 0; d < dimensions; d++, boxes += 2 * VECTOR_LANES) {
#pragma omp simd
		for (int l = 0; l < VECTOR_LANES; l++) {
			float gap = point[d] -
				    vector_clamp(point[d], boxes[l], boxes[VECTOR_LANES + l]);

			sum[l] += gap * gap;
		}
	}
	for (int l = 0; l < VECTOR_LANES; l++)
		out[l] = sum[l];
}

/* e^x = 2^n e^r for the whole n nearest x / ln 2, with e^r from its Taylor series. */
VECTOR_INLINE float exp_of(float x)
{
	const float rounder = 0x1.8p23f; /* a sum with this has n in its lowest bits */
	const float ln2_high = 0.693359375f, ln2_low = (float)(M_LN2 - 0.693359375);
	float held = vector_clamp(x, -EXP_LIMIT, EXP_LIMIT);
	union number shifted = { held * (float)M_LOG2E + rounder };
	float n = shifted.real - rounder;
	float r = held - n * ln2_high - n * ln2_low;
	float square = r * r;
	union number power = { 1 + r +
			       square * (1.0f / 2 + r * (1.0f / 6) +
					 square * (1.0f / 24 + r * (1.0f / 120) +
						   square * (1.0f / 720))) };

	power.bits += (int32_t)((uint32_t)shifted.bits << MANTISSA_BITS);
	return power.real;
}

VECTORISED void vector_sigmoid(float *values, size_t width)
{
#pragma omp simd
	for (size_t i = 0; i < width; i++)
		values[i] = 1 / (1 + exp_of(-values[i]));
}

/* log x = n ln 2 + 2 artanh((m - 1) / (m + 1)), where x = 2^n m and m is within √2 of 1. */
VECTOR_INLINE float log_of(float x)
{
	union number m = { x };
	int32_t n = (m.bits - (union number){ (float)M_SQRT1_2 }.bits) >> MANTISSA_BITS;
	float s, square;

	m.bits -= (int32_t)((uint32_t)n << MANTISSA_BITS);
	s = (m.real - 1) / (m.real + 1);
	square = s * s;
	return (float)n * (float)M_LN2 +
	       s * (2 + square * (2.0f / 3 + square * (2.0f / 5 + square * (2.0f / 7))));
}

VECTORISED void vector_signed_log(float *values, size_t width)
{
#pragma omp simd
	for (size_t i = 0; i < width; i++) {
		float x = values[i];

		values[i] = isnan(x) ? x : __builtin_copysignf(log_of(1 + __builtin_fabsf(x)), x);
	}
}

VECTORISED void vector_polynomial(float *values, size_t width, float scale, float offset,
				  size_t degree)
{
	for (size_t at = 0; at < width; at += VECTOR_LANES) {
		float base[VECTOR_LANES];

		for (int l = 0; l < VECTOR_LANES; l++)
			base[l] = values[at + l] = scale * values[at + l] + offset;
		for (size_t i = 1; i < degree; i++) {
#pragma omp simd
			for (int l = 0; l < VECTOR_LANES; l++)
				values[at + l] *= base[l];
		}
	}
}

VECTOR_INLINE float flushed(float x)
{
	return __builtin_fabsf(x) > NEGLIGIBLE ? x : 0;
}

VECTORISED void vector_sigmoid_slope(float *values, const float *outputs, size_t width)
{
#pragma omp simd
	for (size_t i = 0; i < width; i++)
		values[i] = flushed(values[i] * (outputs[i] * (1 - outputs[i])));
}

VECTORISED void vector_descend(float *weights, float *velocity, const float *gradient, size_t width,
			       float rate, float momentum)
{
#pragma omp simd
	for (size_t i = 0; i < width; i++) {
		velocity[i] = flushed(momentum * velocity[i] - rate * gradient[i]);
		weights[i] += velocity[i];
	}
}

VECTORISED void vector_add(float *to, const float *from, float factor, size_t width)
{
#pragma omp simd
	for (size_t i = 0; i < width; i++)
		to[i] += factor * from[i];
}

VECTORISED void vector_add_odds(float *tally, const float *outputs, size_t rivals, size_t width)
{
	for (size_t rival = 1; rival <= rivals; rival++, outputs += width) {
#pragma omp simd
		for (size_t i = 0; i < width; i++) {
			float odds = exp_of(outputs[i]);

			tally[i] += 1 / odds;
			tally[rival * width + i] += odds;
		}
	}
}

VECTORISED void vector_add_votes(float *tally, const float *outputs, size_t rivals, size_t width)
{
	for (size_t rival = 1; rival <= rivals; rival++, outputs += width) {
#pragma omp simd
		for (size_t i = 0; i < width; i++) {
			float won = outputs[i] >= 0 ? 1 : 0;

			tally[i] += won;
			tally[rival * width + i] += 1 - won;
		}
	}
}

VECTORISED void vector_normalise(float *matrix, size_t rows, size_t width)
{
	for (float *top = matrix; top < matrix + width; top += VECTOR_LANES) {
		float sum[VECTOR_LANES] = { 0 };

		for (float *row = top; row < top + rows * width; row += width) {
#pragma omp simd
			for (int l = 0; l < VECTOR_LANES; l++) {
				row[l] = vector_clamp(row[l], SHARE_MIN, SHARE_MAX);
				sum[l] += row[l];
			}
		}
		for (float *row = top; row < top + rows * width; row += width) {
#pragma omp simd
			for (int l = 0; l < VECTOR_LANES; l++)
				row[l] /= sum[l];
		}
	}
}

VECTOR_INLINE void find_extremes(float *restrict extreme, int32_t *restrict row_of,
				 const float *matrix, size_t rows, size_t width, bool greatest)
{
	for (size_t i = 0; i < width; i++) {
		extreme[i] = matrix[i];
		row_of[i] = 0;
	}
	for (int32_t row = 1; row < (int32_t)rows; row++) {
#pragma omp simd
		for (size_t i = 0; i < width; i++) {
			float value = matrix[row * width + i], so_far = extreme[i];
			int32_t beats = -(greatest ? value > so_far : value < so_far);

			row_of[i] = (row & beats) | (row_of[i] & ~beats);
			extreme[i] = greatest ? MAX(value, so_far) : MIN(value, so_far);
		}
	}
}

VECTORISED void vector_least(float *least, int32_t *row_of, const float *matrix, size_t rows,
			     size_t width)
{
	find_extremes(least, row_of, matrix, rows, width, false);
}

VECTORISED void vector_greatest(float *greatest, int32_t *row_of, const float *matrix, size_t rows,
				size_t width)
{
	find_extremes(greatest, row_of, matrix, rows, width, true);
}

VECTORISED void vector_gaussians(float *matrix, const float *sharpness, size_t rows, size_t width,
				 bool relative)
{
	for (float *top = matrix; top < matrix + width; top += VECTOR_LANES) {
		float least[VECTOR_LANES];

		for (int l = 0; l < VECTOR_LANES; l++)
			least[l] = relative ? INFINITY : 0;
		for (size_t row = 0; row < rows; row++) {
#pragma omp simd
			for (int l = 0; l < VECTOR_LANES; l++) {
				top[row * width + l] *= sharpness[row];
				least[l] = MIN(top[row * width + l], least[l]);
			}
		}
		for (float *row = top; row < top + rows * width; row += width) {
#pragma omp simd
			for (int l = 0; l < VECTOR_LANES; l++)
				row[l] = exp_of(MAX(least[l] - row[l], -GAUSSIAN_LIMIT));
		}
	}
}

VECTORISED double vector_weight_above(const float *values, const float *weights, size_t width,
				      float level)
{
	double sum[VECTOR_LANES] = { 0 };
	double total = 0;

	for (size_t at = 0; at < width; at += VECTOR_LANES) {
#pragma omp simd
		for (int l = 0; l < VECTOR_LANES; l++) {
			float weight = weights[at + l];

			sum[l] += values[at + l] > level ? weight : 0;
		}
	}
	for (int l = 0; l < VECTOR_LANES; l++)
		total += sum[l];
	return total;
}
