#include "learn/ranks.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/radix.h"

#define PARALLEL_VALUES 100000 /* fewer do not repay starting threads */
#define TABLE_ROWS_FACTOR 4

struct sorter {
	double *value; /* the column */
	uint64_t *items;
	uint64_t *spare;
	size_t known; /* items: the rows whose value is not missing */
};

/* Whole numbers that compare as the values do. */
static uint64_t ordered_bits(double value)
{
	uint64_t bits;

	value += 0.0; /* -0 becomes 0 */
	memcpy(&bits, &value, sizeof(bits));
	return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

enum key {
	KEY_WHOLE, /* for a column of 32-bit integers */
	KEY_LOW_BITS,
	KEY_HIGH_BITS,
};

static void sort_by(struct sorter *sorter, enum key kind)
{
	uint32_t min = UINT32_MAX, max = 0;

	for (size_t i = 0; i < sorter->known; i++) {
		uint32_t row = radix_payload(sorter->items[i]);
		double value = sorter->value[row];
		uint32_t key = kind == KEY_WHOLE
				       ? (uint64_t)((int64_t)value - INT32_MIN)
				       : ordered_bits(value) >> (kind == KEY_HIGH_BITS ? 32 : 0);

		sorter->items[i] = radix_item(key, row);
		min = MIN(min, key);
		max = MAX(max, key);
	}
	if (radix_sort(sorter->items, sorter->spare, sorter->known, min, max) != sorter->items) {
		uint64_t *sorted = sorter->spare;

		sorter->spare = sorter->items;
		sorter->items = sorted;
	}
}

static void sort_column(struct sorter *sorter, const struct dataset *data, size_t feature)
{
	bool whole = true;
	size_t known = 0;

	for (size_t row = 0; row < data->rows; row++) {
		double value = sorter->value[row] = dataset_row(data, row)[feature];

		if (isnan(value))
			continue;
		sorter->items[known++] = row;
		whole = whole && fabs(value) <= INT32_MAX && value == (int32_t)value;
	}
	sorter->known = known;
	sort_by(sorter, whole ? KEY_WHOLE : KEY_LOW_BITS);
	if (!whole)
		sort_by(sorter, KEY_HIGH_BITS);
}

static void rank_column(struct ranks_column *column, const struct sorter *sorter, size_t rows)
{
	uint32_t distinct = 0;
	double previous = NAN;

	column->has_missing = sorter->known < rows;
	column->value = mem_resize(NULL, sorter->known, sizeof(*column->value));
	column->rank = mem_alloc_aligned(rows, sizeof(*column->rank));
	memset(column->rank, 0xff, rows * sizeof(*column->rank));
	for (size_t i = 0; i < sorter->known; i++) {
		uint32_t row = radix_payload(sorter->items[i]);
		double value = sorter->value[row];

		distinct += value != previous;
		column->value[distinct - 1] = previous = value;
		column->rank[row] = distinct - 1;
	}
	column->distinct = distinct;
	column->value = mem_resize(column->value, distinct, sizeof(*column->value));
}

static void make_table(struct ranks *ranks, const struct dataset *data)
{
	double weight = 0;

	for (size_t row = 0; row < data->rows; row++)
		weight += data->weight[row];
	ranks->n_limit = fmin(fmax(weight, data->rows), TABLE_ROWS_FACTOR * data->rows);
	ranks->n_log_n = mem_alloc(ranks->n_limit + 1, sizeof(*ranks->n_log_n));
	for (size_t n = 2; n <= ranks->n_limit; n++)
		ranks->n_log_n[n] = llrint(n * log2(n) * RANKS_ENTROPY_UNIT);
}

void ranks_make(struct ranks *ranks, const struct dataset *data)
{
	*ranks = (struct ranks){ data->features.count, data->classes.count };
	ranks->column = mem_alloc(ranks->features, sizeof(*ranks->column));
	make_table(ranks, data);
#pragma omp parallel if (data->rows * ranks->features > PARALLEL_VALUES)
	{
		struct sorter sorter = { mem_resize(NULL, data->rows, sizeof(double)),
					 mem_resize(NULL, data->rows, sizeof(uint64_t)),
					 mem_resize(NULL, data->rows, sizeof(uint64_t)) };

#pragma omp for schedule(dynamic) nowait
		for (size_t feature = 0; feature < ranks->features; feature++) {
			sort_column(&sorter, data, feature);
			rank_column(&ranks->column[feature], &sorter, data->rows);
		}
		free(sorter.value);
		free(sorter.items);
		free(sorter.spare);
	}
}

void ranks_free(struct ranks *ranks)
{
	for (size_t feature = 0; feature < ranks->features; feature++) {
		free(ranks->column[feature].rank);
		free(ranks->column[feature].value);
	}
	free(ranks->column);
	free(ranks->n_log_n);
}
