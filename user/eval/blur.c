#include "eval/blur.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/rng.h"
#include "meter/feature.h"

#define MAX_COPIES 3
/* This many flows bring their own variety, so copies never take a dataset past it. */
#define PLENTY 40000
#define RANDOM_STREAM 0xb1

/* Lists the columns to blur, and returns their count; 0 unless one is an early feature. */
static size_t find_sizes(const struct names *names, size_t *columns)
{
	size_t count = 0;
	bool early = false;

	for (size_t i = 0; i < names->count; i++) {
		const struct feature *feature = feature_find(names->name[i]);

		if (!feature)
			continue;
		if (feature->kind == FEATURE_SIZE || feature->kind == FEATURE_BURST)
			early = true;
		else if (feature->kind != FEATURE_LEN_MAX && feature->kind != FEATURE_MIN_SIZE &&
			 feature->kind != FEATURE_LEAST_SIZE && feature->kind != FEATURE_LAST_SIZE)
			continue;
		columns[count++] = i;
	}
	return early ? count : 0;
}

/* Bell-shaped, of mean 0 and deviation 1. It needs no libm, so every machine draws the same. */
static double bell(struct rng *rng)
{
	double sum = 0;

	for (int i = 0; i < 3; i++)
		sum += 2 * rng_real(rng) - 1;
	return sum;
}

bool blur_rows(struct dataset *blurred, const struct dataset *data, double spread, uint64_t seed)
{
	size_t *columns = mem_alloc(data->features.count, sizeof(*columns));
	size_t count = find_sizes(&data->features, columns);
	size_t versions = MIN(1 + MAX_COPIES, PLENTY / MAX(data->rows, 1));
	struct rng rng = rng_seed(seed, RANDOM_STREAM);

	if (!spread || !count || versions < 2) {
		free(columns);
		return false;
	}
	dataset_subset(blurred, data, NULL, 0, NULL, 0);
	for (size_t row = 0; row < data->rows; row++) {
		blurred->weight[row] /= versions;
		for (size_t copy = 1; copy < versions; copy++) {
			double *values =
				dataset_add_row(blurred, data->label[row], data->group[row]);

			blurred->weight[blurred->rows - 1] = blurred->weight[row];
			memcpy(values, dataset_row(data, row),
			       data->features.count * sizeof(*values));
			for (size_t i = 0; i < count; i++)
				values[columns[i]] +=
					round(values[columns[i]] * spread * bell(&rng));
		}
	}
	free(columns);
	return true;
}
