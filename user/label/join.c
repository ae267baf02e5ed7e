#include "label/join.h"

#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "label/file.h"

/* Tools round a flow's start differently, down to whole seconds. */
#define SAME_START_US ((int64_t)US_PER_SECOND)
#define DISPUTED (-2)

/* Sorted by key and then by time, with one row for each pair of the two. */
struct join {
	struct label_rows rows;
};

static void order_ends(struct flow_key *key)
{
	int order = memcmp(&key->address[0], &key->address[1], sizeof(key->address[0]));
	struct flow_key was = *key;

	if (order < 0 || (order == 0 && key->port[0] <= key->port[1]))
		return;
	for (int end = 0; end < 2; end++) {
		key->address[end] = was.address[!end];
		key->port[end] = was.port[!end];
	}
}

static int compare_keys(const struct label_row *one, const struct label_row *other)
{
	return memcmp(&one->key, &other->key, sizeof(one->key));
}

static int compare_rows(const void *left, const void *right)
{
	const struct label_row *one = left;
	const struct label_row *other = right;

	return compare_keys(one, other)
		       ?: (one->start_us > other->start_us) - (one->start_us < other->start_us);
}

static void sort_and_merge(struct label_rows *rows)
{
	size_t kept = 0;

	for (size_t i = 0; i < rows->count; i++)
		order_ends(&rows->row[i].key);
	if (rows->count)
		qsort(rows->row, rows->count, sizeof(*rows->row), compare_rows);
	for (size_t i = 0; i < rows->count; i++) {
		const struct label_row *row = &rows->row[i];
		int32_t *label;

		if (!kept || compare_rows(&rows->row[kept - 1], row)) {
			rows->row[kept++] = *row;
			continue;
		}
		label = &rows->row[kept - 1].label;
		if (row->label >= 0 && row->label != *label)
			*label = *label == -1 ? row->label : DISPUTED;
	}
	rows->count = kept;
}

struct join *join_read(const char *const *paths, size_t count, const char *column)
{
	struct join *join = mem_alloc(1, sizeof(*join));

	for (size_t i = 0; i < count; i++) {
		struct table *table = table_open(paths[i], 0);
		int result = table ? label_file_read(table, column, &join->rows) : -1;

		table_close(table);
		if (result) {
			join_free(join);
			return NULL;
		}
	}
	sort_and_merge(&join->rows);
	return join;
}

void join_free(struct join *join)
{
	if (join)
		label_rows_free(&join->rows);
	free(join);
}

/* The row that starts with the flow, else the latest before it, else the first after it. */
static const struct label_row *closest(const struct label_rows *rows, const struct label_row *flow)
{
	const struct label_row *before = NULL;
	const struct label_row *after = NULL;
	size_t high = rows->count;
	size_t low = 0;
	int64_t wait_us;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_rows(&rows->row[middle], flow) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low && compare_keys(&rows->row[low - 1], flow) == 0)
		before = &rows->row[low - 1];
	if (low < rows->count && compare_keys(&rows->row[low], flow) == 0)
		after = &rows->row[low];
	if (!before || !after)
		return before ?: after;
	wait_us = after->start_us - flow->start_us;
	return wait_us < SAME_START_US && before->start_us < flow->start_us - wait_us ? after
										      : before;
}

enum join_result join_find(const struct join *join, const struct record *record, const char **label)
{
	struct label_row flow = { record->key, record->flow.start_us + record->epoch_us };
	const struct label_row *row;

	flow.key.zero = 0;
	order_ends(&flow.key);
	row = closest(&join->rows, &flow);
	if (!row) {
		flow.key.protocol = 0;
		row = closest(&join->rows, &flow);
	}
	*label = row && row->label >= 0 ? join->rows.labels.name[row->label] : NULL;
	return row && row->label == DISPUTED ? JOIN_DISPUTED : JOIN_SETTLED;
}
