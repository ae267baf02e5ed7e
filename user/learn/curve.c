#include "learn/curve.h"

#include <math.h>

#include "base/mem.h"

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

static void add_kernel(double *restrict sum, const double *restrict shape, size_t length,
		       double share)
{
#pragma omp simd
	for (size_t i = 0; i < length; i++)
		sum[i] += share * shape[i];
}

size_t curve_tabulate(struct curve *curve, const struct curve_kernels *kernels, double floor)
{
	const struct bayes_tally *slots = &kernels->slots;
	double shape[2 * MAX_REACH + 1], total = 0;
	double step = kernels->deviation / CURVE_SLOTS_PER_DEVIATION;
	size_t reach = shape_kernel(shape + MAX_REACH, kernels->deviation, floor);
	size_t entries = slots->cell[slots->count - 1] + 2 * reach + 2;
	double *sum = mem_alloc(entries, sizeof(*sum));
	float log_floor = log(floor);

	for (size_t i = 0; i < slots->count; i++)
		total += slots->weight[i];
	for (size_t i = 0; i < slots->count; i++)
		add_kernel(sum + slots->cell[i], shape + MAX_REACH - reach, 2 * reach + 1,
			   slots->weight[i] / total);
	*curve = (struct curve){ 1 / step, kernels->origin - reach * step, entries - 2,
				 mem_resize(NULL, entries, sizeof(float)) };
	for (size_t i = 0; i < entries; i++)
		curve->log_p[i] = sum[i] > floor ? log(sum[i]) : log_floor;
	free(sum);
	return entries;
}
