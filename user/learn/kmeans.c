#include "learn/kmeans.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/vector.h"

/* Later rounds, and more points than this to a centre, barely move the centres. */
#define ROUNDS_MAX 10
#define POINTS_PER_CENTRE 256

struct clustering {
	const struct points *points;
	uint32_t *sample;
	size_t count;
	float *blocks; /* the sample, in blocks of SCALER_BLOCK */
	float *centres;
	size_t centre_count;
	/* For each point of the sample. */
	float *distance;
	int32_t *nearest;
};

static float *block_at(const struct clustering *work, size_t first)
{
	return work->blocks + first * (work->points->features + 1);
}

static size_t width_at(const struct clustering *work, size_t first)
{
	return vector_width(MIN(SCALER_BLOCK, work->count - first));
}

static void take_sample(struct clustering *work, size_t first, size_t end, size_t most,
			struct rng *rng)
{
	work->count = MIN(end - first, most);
	work->sample = mem_alloc(end - first, sizeof(*work->sample));
	for (size_t i = first; i < end; i++)
		work->sample[i - first] = i;
	rng_shuffle(rng, work->sample, end - first);
	work->blocks = mem_alloc_aligned(vector_width(work->count),
					 (work->points->features + 1) * sizeof(float));
	for (size_t at = 0; at < work->count; at += SCALER_BLOCK)
		points_gather(work->points, work->sample + at, MIN(SCALER_BLOCK, work->count - at),
			      block_at(work, at));
}

/* A point, drawn by its weight times its squared distance. NULL if all lie on centres. */
static const float *draw_far_point(const struct clustering *work, struct rng *rng)
{
	const double *weight = work->points->weight;
	double left = 0;

	for (size_t i = 0; i < work->count; i++)
		left += weight[work->sample[i]] * work->distance[i];
	left *= rng_real(rng);
	for (size_t i = 0; i < work->count; i++) {
		left -= weight[work->sample[i]] * work->distance[i];
		if (left < 0)
			return points_at(work->points, work->sample[i]);
	}
	return NULL;
}

static void seed(struct clustering *work, size_t wanted, struct rng *rng)
{
	size_t features = work->points->features;
	const float *point = points_at(work->points, work->sample[0]);

	for (size_t i = 0; i < work->count; i++)
		work->distance[i] = INFINITY;
	for (; point && work->centre_count < wanted; point = draw_far_point(work, rng)) {
		memcpy(work->centres + work->centre_count++ * features, point,
		       features * sizeof(*point));
		for (size_t at = 0; at < work->count; at += SCALER_BLOCK) {
			float distance[SCALER_BLOCK];

			vector_distances(distance, vector_matrix(point, 1, features),
					 block_at(work, at), width_at(work, at));
			for (size_t i = 0; i < width_at(work, at); i++)
				work->distance[at + i] = MIN(work->distance[at + i], distance[i]);
		}
	}
}

/* Gives each point its nearest centre, and returns whether any has changed. */
static bool assign(struct clustering *work)
{
	struct vector_view centres =
		vector_matrix(work->centres, work->centre_count, work->points->features);
	float *distances = mem_alloc_aligned(centres.rows, SCALER_BLOCK * sizeof(*distances));
	bool changed = false;

	for (size_t at = 0; at < work->count; at += SCALER_BLOCK) {
		size_t width = width_at(work, at);
		int32_t nearest[SCALER_BLOCK];

		vector_distances(distances, centres, block_at(work, at), width);
		vector_least(work->distance + at, nearest, distances, centres.rows, width);
		changed |= memcmp(work->nearest + at, nearest, width * sizeof(*nearest)) != 0;
		memcpy(work->nearest + at, nearest, width * sizeof(*nearest));
	}
	free(distances);
	return changed;
}

/* Moves each centre that has points to their mean. */
static void recentre(struct clustering *work, float *variances)
{
	size_t features = work->points->features;
	/* For each centre, sums of the features, of the 1 that follows them, and of distances. */
	double *sums = mem_alloc(work->centre_count, (features + 2) * sizeof(*sums));

	for (size_t i = 0; i < work->count; i++) {
		const float *point = points_at(work->points, work->sample[i]);
		double weight = work->points->weight[work->sample[i]];
		double *sum = sums + work->nearest[i] * (features + 2);

#pragma omp simd
		for (size_t f = 0; f <= features; f++)
			sum[f] += weight * point[f];
		sum[features + 1] += weight * work->distance[i];
	}
	for (size_t c = 0; c < work->centre_count; c++) {
		const double *sum = sums + c * (features + 2);

		variances[c] = sum[features] ? sum[features + 1] / sum[features] : 0;
		for (size_t f = 0; sum[features] && f < features; f++) {
			float *centre = &work->centres[c * features + f];
			float mean = sum[f] / sum[features];

			variances[c] = MAX(variances[c] - (mean - *centre) * (mean - *centre), 0);
			*centre = mean;
		}
	}
	free(sums);
}

size_t kmeans(const struct points *points, size_t first, size_t end, size_t wanted, struct rng *rng,
	      float *centres, float *variances)
{
	struct clustering work = { .points = points, .centres = centres };

	take_sample(&work, first, end, wanted * POINTS_PER_CENTRE, rng);
	work.distance = mem_alloc_aligned(vector_width(work.count), sizeof(*work.distance));
	work.nearest = mem_alloc_aligned(vector_width(work.count), sizeof(*work.nearest));
	seed(&work, wanted, rng);
	for (int round = 0; round < ROUNDS_MAX && (assign(&work) || !round); round++)
		recentre(&work, variances);
	free(work.nearest);
	free(work.distance);
	free(work.blocks);
	free(work.sample);
	return work.centre_count;
}
