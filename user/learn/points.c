#include "learn/points.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/rng.h"
#include "learn/vector.h"

/* Gives each row that has weight a point, class by class. Returns each row's point. */
static uint32_t *place_rows(struct points *points, const struct dataset *data)
{
	uint32_t *place = mem_alloc(data->rows, sizeof(*place));
	size_t *next;

	for (size_t row = 0; row < data->rows; row++)
		points->first[data->label[row] + 1] += data->weight[row] > 0;
	for (size_t c = 0; c < points->classes; c++)
		points->first[c + 1] += points->first[c];
	next = mem_copy(points->first, points->classes, sizeof(*next));
	for (size_t row = 0; row < data->rows; row++) {
		if (!(data->weight[row] > 0))
			continue;
		place[row] = next[data->label[row]]++;
		points->label[place[row]] = data->label[row];
		points->weight[place[row]] = data->weight[row];
		points->total_weight += data->weight[row];
	}
	points->rows = points->first[points->classes];
	free(next);
	return place;
}

static void scale_rows(struct points *points, const struct scaler *scaler,
		       const struct dataset *data, const uint32_t *place)
{
	float *block = mem_alloc_aligned(points->features + 1, SCALER_BLOCK * sizeof(*block));

	for (size_t first = 0; first < data->rows; first += SCALER_BLOCK) {
		size_t count = MIN(SCALER_BLOCK, data->rows - first);
		size_t width = vector_width(count);

		scaler_apply(scaler, dataset_row(data, first), count, block);
		for (size_t i = 0; i < count; i++) {
			float *point = points_at(points, place[first + i]);

			if (data->weight[first + i] > 0)
				for (size_t f = 0; f <= points->features; f++)
					point[f] = block[f * width + i];
		}
	}
	free(block);
}

/* A sum of the bits times random `keys`, one for each feature. */
static uint64_t hash(const float *point, const uint64_t *keys, size_t features)
{
	struct rng sum = { 0 };

	for (size_t f = 0; f < features; f++)
		sum.state += keys[f] * (uint32_t)vector_rank(point[f], 0, 1);
	return rng_next(&sum);
}

/* Moves the distinct points from `from` to `end` down to points->count. */
static void merge_class(struct points *points, size_t from, size_t end, const uint64_t *keys)
{
	size_t bytes = (points->features + 1) * sizeof(float);
	size_t slots = 2 * (end - from);
	uint32_t *table = mem_alloc(slots, sizeof(*table)); /* a kept point plus 1 */

	for (; from < end; from++) {
		const float *point = points_at(points, from);
		size_t slot = hash(point, keys, points->features) % slots;

		while (table[slot] && memcmp(points_at(points, table[slot] - 1), point, bytes) != 0)
			slot = slot + 1 < slots ? slot + 1 : 0;
		if (table[slot]) {
			points->weight[table[slot] - 1] += points->weight[from];
		} else {
			memmove(points_at(points, points->count), point, bytes);
			points->label[points->count] = points->label[from];
			points->weight[points->count] = points->weight[from];
			table[slot] = ++points->count;
		}
		points->copies[table[slot] - 1]++;
	}
	free(table);
}

static void merge_twins(struct points *points)
{
	uint64_t *keys = mem_alloc(points->features, sizeof(*keys));
	struct rng rng = { 0 };

	for (size_t f = 0; f < points->features; f++)
		keys[f] = rng_next(&rng);
	for (size_t c = 0; c < points->classes; c++) {
		size_t from = points->first[c];

		points->first[c] = points->count;
		merge_class(points, from, points->first[c + 1], keys);
	}
	points->first[points->classes] = points->count;
	free(keys);
}

int points_make(struct points *points, struct scaler *scaler, const struct dataset *data,
		enum scaler_kind kind)
{
	uint32_t *place;

	*points = (struct points){
		.features = data->features.count,
		.classes = data->classes.count,
		.values = mem_alloc_aligned(data->rows, (data->features.count + 1) * sizeof(float)),
		.label = mem_alloc(data->rows, sizeof(*points->label)),
		.copies = mem_alloc(data->rows, sizeof(*points->copies)),
		.weight = mem_alloc(data->rows, sizeof(*points->weight)),
		.first = mem_alloc(data->classes.count + 1, sizeof(*points->first)),
	};
	place = place_rows(points, data);
	if (points->rows) {
		scaler_fit(scaler, data, kind);
		scale_rows(points, scaler, data, place);
		merge_twins(points);
	}
	free(place);
	if (points->count)
		return 0;
	points_free(points);
	return err_set("every training row has a weight of 0");
}

void points_free(struct points *points)
{
	free(points->values);
	free(points->label);
	free(points->copies);
	free(points->weight);
	free(points->first);
}

void points_gather(const struct points *points, const uint32_t *listed, size_t count, float *block)
{
	size_t width = vector_width(count);

	for (size_t i = 0; i < width; i++) {
		const float *point = points_at(points, listed[MIN(i, count - 1)]);

		for (size_t f = 0; f <= points->features; f++)
			block[f * width + i] = point[f];
	}
}
