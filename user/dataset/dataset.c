#include "dataset/dataset.h"

#include <string.h>

#include "base/mem.h"

void dataset_reserve(struct dataset *data, size_t rows)
{
	data->capacity = rows;
	data->values = mem_resize(data->values, rows, data->features.count * sizeof(double));
	mem_prefer_huge_pages(data->values, rows * data->features.count * sizeof(double));
	data->label = mem_resize(data->label, rows, sizeof(*data->label));
	data->group = mem_resize(data->group, rows, sizeof(*data->group));
	data->weight = mem_resize(data->weight, rows, sizeof(*data->weight));
}

double *dataset_add_row(struct dataset *data, int32_t label, int32_t group)
{
	if (data->rows == data->capacity)
		dataset_reserve(data, 2 * data->rows + 64);
	data->label[data->rows] = label;
	data->group[data->rows] = group;
	data->weight[data->rows] = 1;
	return dataset_row(data, data->rows++);
}

void dataset_subset(struct dataset *part, const struct dataset *data, const uint32_t *rows,
		    size_t row_count, const uint32_t *features, size_t feature_count)
{
	*part = (struct dataset){ 0 };
	if (!rows)
		row_count = data->rows;
	if (!features)
		feature_count = data->features.count;
	for (size_t f = 0; f < feature_count; f++)
		names_add(&part->features, data->features.name[features ? features[f] : f]);
	names_add_all(&part->classes, &data->classes);
	names_add_all(&part->groups, &data->groups);
	dataset_reserve(part, row_count);

	for (size_t i = 0; i < row_count; i++) {
		size_t row = rows ? rows[i] : i;
		const double *from = dataset_row(data, row);
		double *to = dataset_add_row(part, data->label[row], data->group[row]);

		part->weight[i] = data->weight[row];
		if (!features)
			memcpy(to, from, feature_count * sizeof(*to));
		for (size_t f = 0; features && f < feature_count; f++)
			to[f] = from[features[f]];
	}
}

uint32_t *dataset_order_by_class(const struct dataset *data)
{
	uint32_t *next = mem_alloc(data->classes.count + 1, sizeof(*next));
	uint32_t *rows = mem_alloc(data->rows, sizeof(*rows));

	for (size_t row = 0; row < data->rows; row++)
		next[data->label[row] + 1]++;
	for (size_t c = 0; c < data->classes.count; c++)
		next[c + 1] += next[c];
	for (size_t row = 0; row < data->rows; row++)
		rows[next[data->label[row]]++] = row;
	free(next);
	return rows;
}

void dataset_free(struct dataset *data)
{
	names_free(&data->features);
	names_free(&data->classes);
	names_free(&data->groups);
	free(data->values);
	free(data->label);
	free(data->group);
	free(data->weight);
	*data = (struct dataset){ 0 };
}
