#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/progress.h"
#include "learn/kmeans.h"
#include "learn/least_squares.h"
#include "learn/rbf.h"
#include "learn/vector.h"

/* Points whose products are summed in floats, before they join the sums in doubles. */
#define SLICE 128
/* The points are summed in parts of a fixed size, so that the thread count changes no rounding. */
#define PART (32 * SLICE)
/* A unit is at least this wide, in squared distance, so that one on a lone point has a width. */
#define VARIANCE_MIN 1e-4

/* Points that are clustered together: a class, or all of them when units are too few for that. */
struct group {
	size_t first;
	size_t end;
	size_t first_unit;
	size_t units;
};

/* Each unit in turn goes to the group that is furthest from a share by the root of its size. */
static void share_units(struct group *groups, size_t count, size_t units)
{
	for (; units; units--) {
		struct group *neediest = NULL;
		double greatest = 0;

		for (struct group *group = groups; group < groups + count; group++) {
			size_t size = group->end - group->first;
			double need = group->units ? sqrt(size) / group->units : INFINITY;

			if (group->units < size && need > greatest) {
				neediest = group;
				greatest = need;
			}
		}
		if (neediest)
			neediest->units++;
	}
}

static size_t plan_groups(struct group *groups, const struct points *points, size_t units)
{
	size_t count = 0;

	for (size_t c = 0; c < points->classes; c++)
		if (points->first[c + 1] > points->first[c])
			groups[count++] = (struct group){ points->first[c], points->first[c + 1] };
	if (units && units < count) {
		groups[0].end = points->count;
		count = 1;
	}
	share_units(groups, count, units);
	for (size_t g = 0; g < count; g++) {
		groups[g].units = units ? groups[g].units : 2;
		groups[g].first_unit = g ? groups[g - 1].first_unit + groups[g - 1].units : 0;
	}
	return count;
}

/* Leaves each unit's variance in `sharpness`. */
static void place_centres(struct rbf *rbf, const struct points *points,
			  const struct rbf_settings *settings)
{
	struct group *groups = mem_alloc(points->classes, sizeof(*groups));
	size_t count = plan_groups(groups, points, settings->units);
	size_t room = groups[count - 1].first_unit + groups[count - 1].units;
	size_t features = points->features;

	rbf->centres = mem_alloc(room, features * sizeof(float));
	rbf->sharpness = mem_alloc(room, sizeof(float));
#pragma omp parallel for schedule(dynamic) if (points->count > POINTS_WORTH_THREADS)
	for (size_t g = 0; g < count; g++) {
		struct group *group = &groups[g];
		struct rng rng = rng_seed(settings->seed, g);

		group->units = kmeans(points, group->first, group->end, group->units, &rng,
				      rbf->centres + group->first_unit * features,
				      rbf->sharpness + group->first_unit);
	}
	for (struct group *group = groups; group < groups + count; rbf->units += group++->units) {
		memmove(rbf->centres + rbf->units * features,
			rbf->centres + group->first_unit * features,
			group->units * features * sizeof(float));
		memmove(rbf->sharpness + rbf->units, rbf->sharpness + group->first_unit,
			group->units * sizeof(float));
	}
	free(groups);
}

/* A unit's variance is drawn halfway to the mean of all, since few points say little about it. */
static void set_widths(struct rbf *rbf, double width)
{
	double mean = 0;

	for (size_t unit = 0; unit < rbf->units; unit++)
		mean += rbf->sharpness[unit] / rbf->units;
	for (size_t unit = 0; unit < rbf->units; unit++) {
		double variance = (rbf->sharpness[unit] + mean) / 2;

		rbf->sharpness[unit] = 1 / (2 * width * width * MAX(variance, VARIANCE_MIN));
	}
}

/* `lines` has room for the targets, the activations and the block. */
static void add_slice(struct least_squares *system, const struct rbf *rbf,
		      const struct points *points, size_t first, float *lines)
{
	size_t count = MIN(SLICE, points->count - first), width = vector_width(count);
	float *activations = lines + points->classes * width;
	float *block = activations + system->inputs * width;
	float weights[SLICE] = { 0 };
	uint32_t listed[SLICE];

	memset(lines, 0, points->classes * width * sizeof(*lines));
	for (size_t i = 0; i < count; i++) {
		listed[i] = first + i;
		weights[i] = points->weight[first + i] * points->rows / points->total_weight;
		lines[points->label[first + i] * width + i] = 1;
	}
	points_gather(points, listed, count, block);
	rbf_activate(rbf, block, width, activations);
	least_squares_add(system, lines, weights, width);
}

/* The weights whose outputs come nearest to 1 for a point's class and to 0 for the others. */
static void solve_weights(struct rbf *rbf, const struct points *points, double ridge)
{
	size_t line_count = points->classes + rbf->units + 1 + points->features + 1;
	struct least_squares total;

	least_squares_init(&total, rbf->units + 1, points->classes);
#pragma omp parallel for ordered schedule(dynamic) if (points->count > PART)
	for (size_t first = 0; first < points->count; first += PART) {
		float *lines = mem_alloc_aligned(line_count, SLICE * sizeof(*lines));
		struct least_squares part;

		least_squares_init(&part, total.inputs, total.outputs);
		for (size_t at = first; at < MIN(first + PART, points->count); at += SLICE)
			add_slice(&part, rbf, points, at, lines);
#pragma omp ordered
		least_squares_merge(&total, &part);
		progress_show("training rbf", first, points->count);
		least_squares_free(&part);
		free(lines);
	}
	rbf->weights = least_squares_solve(&total, ridge);
	least_squares_free(&total);
}

void rbf_train(struct rbf *rbf, const struct points *points, const struct rbf_settings *settings)
{
	place_centres(rbf, points, settings);
	set_widths(rbf, settings->width);
	solve_weights(rbf, points, settings->ridge);
}
