#include "learn/part.h"

#include <string.h>

#include "base/mem.h"

struct part part_whole(const struct dataset *data)
{
	struct part part = { data->rows,
			     data->features.count,
			     data->classes.count,
			     mem_copy(data->label, data->rows, sizeof(*data->label)),
			     mem_copy(data->weight, data->rows, sizeof(*data->weight)),
			     mem_alloc(data->features.count, sizeof(struct column)) };
	struct ranks ranks;

	ranks_make(&ranks, data);
	for (size_t f = 0; f < part.features; f++)
		part.column[f] = column_sort(data, &ranks.column[f]);
	ranks_free(&ranks);
	return part;
}

void part_free(struct part *part)
{
	for (size_t f = 0; f < part->features; f++)
		free(part->column[f].point);
	free(part->column);
	free(part->label);
	free(part->weight);
}

struct part part_take(const struct part *from, const uint8_t *side, uint8_t wanted)
{
	uint32_t *number = mem_resize(NULL, from->rows, sizeof(*number));
	struct part part = { 0,
			     from->features,
			     from->classes,
			     mem_resize(NULL, from->rows, sizeof(int32_t)),
			     mem_resize(NULL, from->rows, sizeof(double)),
			     mem_alloc(from->features, sizeof(struct column)) };

	for (size_t row = 0; row < from->rows; row++) {
		number[row] = part.rows;
		part.label[part.rows] = from->label[row];
		part.weight[part.rows] = from->weight[row];
		part.rows += side[row] == wanted;
	}
	for (size_t f = 0; f < from->features; f++) {
		struct column_point *point = mem_resize(NULL, part.rows + 1, sizeof(*point));
		const struct column *column = &from->column[f];
		size_t count = 0;

		for (size_t i = 0; i < column->count; i++) {
			point[count] = column->point[i];
			point[count].row = number[column->point[i].row];
			count += side[column->point[i].row] == wanted;
		}
		part.column[f] = (struct column){ point, count };
	}
	free(number);
	return part;
}

uint8_t *part_divide(const struct part *part, struct part_split *split)
{
	const struct column *column = &part->column[split->feature];
	uint8_t *side = mem_resize(NULL, part->rows, sizeof(*side));

	split->missing_side = column->point[column->count / 2].value > split->threshold;
	memset(side, split->missing_side, part->rows);
	for (size_t i = 0; i < column->count; i++)
		side[column->point[i].row] = column->point[i].value > split->threshold;
	return side;
}

struct binned part_discretise(const struct part *part)
{
	struct binned binned = { part->rows, part->features, part->classes, part->label,
				 part->weight };

	discretiser_run_sorted(&binned, part->column);
	return binned;
}
