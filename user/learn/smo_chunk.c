#include "learn/smo_chunk.h"

#include <math.h>
#include <sys/param.h>

#include "learn/vector.h"

/* The other multipliers are about to move, so an exact answer here would be wasted. */
#define STEPS_MAX (4 * SMO_CHUNK)
/* Stands in for the curvature between twins, which is 0 but for rounding. */
#define CURVATURE_MIN 1e-6f

/* The multiplier whose residual is furthest above `floor`, of those that can rise; or -1. */
VECTOR_INLINE int32_t best_to_raise(const struct smo_chunk *chunk, float floor)
{
	int32_t best = 0;

#pragma omp simd reduction(max : best)
	for (int32_t i = 0; i < SMO_CHUNK; i++) {
		int32_t rank = vector_rank(chunk->residual[i] - floor, i, SMO_CHUNK);

		rank = chunk->beta[i] < chunk->high[i] ? rank : 0;
		best = MAX(best, rank);
	}
	return best < SMO_CHUNK ? -1 : best % SMO_CHUNK;
}

/* Of those that can fall, the one with which `up` gains most and violates by over `tolerance`. */
VECTOR_INLINE int32_t best_to_lower(const struct smo_chunk *chunk, const float *diagonal,
				    int32_t up, float tolerance)
{
	const float *kernel = chunk->kernel + up * SMO_CHUNK;
	int32_t best = 0;

#pragma omp simd reduction(max : best)
	for (int32_t i = 0; i < SMO_CHUNK; i++) {
		float slope = chunk->residual[up] - chunk->residual[i];
		float curvature = diagonal[up] + diagonal[i] - 2 * kernel[i];
		int32_t rank =
			vector_rank(slope * slope / MAX(curvature, CURVATURE_MIN), i, SMO_CHUNK);

		rank = ((chunk->beta[i] > chunk->low[i]) & (slope > tolerance)) ? rank : 0;
		best = MAX(best, rank);
	}
	return best < SMO_CHUNK ? -1 : best % SMO_CHUNK;
}

VECTOR_INLINE void move_pair(struct smo_chunk *chunk, int32_t up, int32_t down)
{
	const float *from_up = chunk->kernel + up * SMO_CHUNK;
	const float *from_down = chunk->kernel + down * SMO_CHUNK;
	float curvature = from_up[up] + from_down[down] - 2 * from_up[down];
	float room_up = chunk->high[up] - chunk->beta[up];
	float room_down = chunk->beta[down] - chunk->low[down];
	float step = (chunk->residual[up] - chunk->residual[down]) / MAX(curvature, CURVATURE_MIN);

	step = MIN(step, MIN(room_up, room_down));
	chunk->beta[up] = step < room_up ? chunk->beta[up] + step : chunk->high[up];
	chunk->beta[down] = step < room_down ? chunk->beta[down] - step : chunk->low[down];
#pragma omp simd
	for (int32_t i = 0; i < SMO_CHUNK; i++)
		chunk->residual[i] -= step * (from_up[i] - from_down[i]);
}

static float lowest_that_can_fall(const struct smo_chunk *chunk)
{
	float lowest = INFINITY;

	for (int32_t i = 0; i < SMO_CHUNK; i++) {
		float residual = chunk->beta[i] > chunk->low[i] ? chunk->residual[i] : INFINITY;

		lowest = MIN(residual, lowest);
	}
	return lowest;
}

float smo_chunk_violation(const struct smo_chunk *chunk)
{
	float floor = lowest_that_can_fall(chunk);
	int32_t up = best_to_raise(chunk, floor);

	return up < 0 ? 0 : chunk->residual[up] - floor;
}

VECTORISED void smo_chunk_solve(struct smo_chunk *chunk, float tolerance)
{
	/* Residuals move towards each other, so those that matter stay above this. */
	float floor = lowest_that_can_fall(chunk) - 1;
	float diagonal[SMO_CHUNK];

	for (int32_t i = 0; i < SMO_CHUNK; i++)
		diagonal[i] = chunk->kernel[i * SMO_CHUNK + i];
	for (int steps = 0; steps < STEPS_MAX; steps++) {
		int32_t up = best_to_raise(chunk, floor);
		int32_t down = up < 0 ? -1 : best_to_lower(chunk, diagonal, up, tolerance);

		if (down < 0)
			return;
		move_pair(chunk, up, down);
	}
}
