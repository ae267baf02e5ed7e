#include "learn/curve.h"

#include <math.h>

#include "base/mem.h"
#include "learn/vector.h"

/* From here a parabola is within 0.001 of the exact logarithm, out to five deviations. */
#define WIDE_DEVIATION 4

/* Slots to where the widest-reaching kernel falls below 1e-100, some 25 deviations out. */
#define MAX_REACH (26 * CURVE_SLOTS_PER_DEVIATION)

/*
 * Puts one kernel's mass around `middle`, and returns how many slots it reaches on each side. It
 * ends a slot after it falls below `floor`.
 */
static size_t shape_kernel(double *middle, double deviation, double floor)
{
	double half_unit = 0.5 / deviation;
	ptrdiff_t slot = 0;

	for (;; slot++) {
		double z = (double)slot / CURVE_SLOTS_PER_DEVIATION;

		middle[slot] =
			(erfc((z - half_unit) * M_SQRT1_2) - erfc((z + half_unit) * M_SQRT1_2)) / 2;
		middle[-slot] = middle[slot];
		if (slot == MAX_REACH || middle[slot] < floor)
			return slot;
	}
}

VECTORISED static void add_kernel(double *restrict sum, const double *restrict shape, size_t length,
				  double share)
{
#pragma omp simd
	for (size_t i = 0; i < length; i++)
		sum[i] += share * shape[i];
}

static size_t fill_table(struct curve *curve, const struct curve_kernels *kernels, double floor)
{
	const struct bayes_tally *slots = &kernels->slots;
	double shape[2 * MAX_REACH + 1], total = 0;
	double step = kernels->deviation / CURVE_SLOTS_PER_DEVIATION;
	size_t reach = shape_kernel(shape + MAX_REACH, kernels->deviation, floor);
	size_t entries = slots->cell[slots->count - 1] + 2 * reach + 1;
	double *sum = mem_alloc(entries, sizeof(*sum));
	struct curve_entry *entry = mem_alloc(entries, sizeof(*entry));

	for (size_t i = 0; i < slots->count; i++)
		total += slots->weight[i];
	for (size_t i = 0; i < slots->count; i++)
		add_kernel(sum + slots->cell[i], shape + MAX_REACH - reach, 2 * reach + 1,
			   slots->weight[i] / total / floor);
	for (size_t i = 1; i < entries; i++) {
		entry[i].height = sum[i] > 1 ? log(sum[i]) : 0;
		entry[i - 1].slope = entry[i].height - entry[i - 1].height;
	}
	*curve = (struct curve){ entry, kernels->origin - reach * step, 1 / step, entries - 1 };
	free(sum);
	return entries;
}

/* Taking the mass within a unit adds 1/12 to the variance (Sheppard's correction). */
size_t curve_tabulate(struct curve *curve, const struct curve_kernels *kernels, double floor)
{
	double variance = kernels->deviation * kernels->deviation + 1.0 / 12;

	if (kernels->slots.cell[kernels->slots.count - 1] || kernels->deviation < WIDE_DEVIATION)
		return fill_table(curve, kernels, floor);
	*curve = (struct curve){ .start = kernels->origin,
				 .scale = 1 / sqrt(2 * variance),
				 .peak = -log(floor * sqrt(2 * M_PI * variance)) };
	return 0;
}

VECTORISED void curve_add(const struct curve *curve, const float *restrict positions,
			  float *restrict sums)
{
	const struct curve own = *curve;
	int32_t at[CURVE_BATCH];
	float part[CURVE_BATCH];

	if (!own.entry) {
#pragma omp simd
		for (size_t i = 0; i < CURVE_BATCH; i++) {
			float gap = (positions[i] - own.start) * own.scale;
			float height = own.peak - gap * gap;

			sums[i] += height > 0 ? height : 0;
		}
		return;
	}
#pragma omp simd
	for (size_t i = 0; i < CURVE_BATCH; i++) {
		float place = vector_clamp((positions[i] - own.start) * own.scale, 0, own.last);

		at[i] = (int32_t)place;
		part[i] = place - at[i];
	}
#pragma omp simd
	for (size_t i = 0; i < CURVE_BATCH; i++)
		sums[i] += own.entry[at[i]].height + part[i] * own.entry[at[i]].slope;
}
