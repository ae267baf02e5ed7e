#include "input/values.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/progress.h"
#include "label/file.h"

/* A smaller table is read before threads would have started. */
#define PARALLEL_BYTES (1 << 20)
#define BLOCK_ROWS 1024

/* A feature that comes from a text cell: 1 where it holds `value`, or else a protocol's number. */
struct derived {
	int column;
	size_t slot;
	const char *value; /* NULL for the protocol */
};

struct plan {
	const struct columns *columns;
	struct dataset *data;
	struct values_text *text;
	int32_t *slot;		 /* as in table_reading */
	struct derived *derived; /* those of one column are usually neighbours */
	size_t derived_count;
};

static bool plan_category(struct plan *plan, const char *name, size_t slot)
{
	for (const char *equals = name; (equals = strchr(equals, '=')); equals++) {
		char *column_name = mem_printf("%.*s", (int)(equals - name), name);
		int column = columns_find(plan->columns, column_name);

		free(column_name);
		if (column >= 0 && plan->slot[column] < 0) {
			plan->derived[plan->derived_count++] =
				(struct derived){ column, slot, equals + 1 };
			return true;
		}
	}
	return false;
}

static int plan_feature(struct plan *plan, size_t slot)
{
	const struct columns *columns = plan->columns;
	const char *name = plan->data->features.name[slot];
	int column = columns_find(columns, name);

	/* Names match whatever their punctuation, so "sign=+" finds the column "sign" too. */
	if (column >= 0 && columns->column[column].text && plan_category(plan, name, slot))
		return 0;
	if (column >= 0 && columns->column[column].text && strcmp(name, "protocol") == 0)
		plan->derived[plan->derived_count++] = (struct derived){ column, slot };
	else if (column >= 0 && plan->slot[column] < 0)
		plan->slot[column] = slot;
	else if (!plan_category(plan, name, slot))
		return err_set("%s lacks the feature '%s'; give a table with a column of that name",
			       columns->table->path, name);
	return 0;
}

/* A number's cell is not kept as text. */
static int check_plan(const struct plan *plan)
{
	for (size_t i = 0; i < plan->derived_count; i++) {
		int32_t slot = plan->slot[plan->derived[i].column];

		if (slot >= 0)
			return err_set(
				"'%s' and '%s' read one column as a number and as a category; "
				"name only one of them",
				plan->data->features.name[slot],
				plan->data->features.name[plan->derived[i].slot]);
	}
	return 0;
}

static int derive(const struct plan *plan, size_t row, const struct table_reading *reading)
{
	const struct table *table = plan->columns->table;
	const uint32_t line = table->row[row].line;
	char *text = NULL;
	int result = 0;

	for (size_t i = 0; !result && i < plan->derived_count; i++) {
		const struct derived *derived = &plan->derived[i];
		const struct cell *cell = &reading->cells[derived->column];
		double *value = &reading->values[derived->slot];

		if (!i || derived->column != derived[-1].column) {
			free(text);
			text = table_name(table, line, cell);
		}
		if (!text)
			result = -1;
		else if (cell_is_missing(cell))
			*value = NAN;
		else if (derived->value)
			*value = strcmp(text, derived->value) == 0;
		else if ((*value = label_protocol_number(cell)) < 0 &&
			 number_parse(cell, table->numbers, value) != NUMBER_PLAIN)
			result =
				table_fail(table, line, "'%.*s' is not a protocol; give its number",
					   CELL_SHOWN(cell));
	}
	free(text);
	return result;
}

static int read_block(const struct plan *plan, size_t first, size_t *infinities)
{
	const struct columns *columns = plan->columns;
	const struct table *table = columns->table;
	struct table_reading reading = { plan->slot };
	struct dataset *data = plan->data;
	int result = 0;

	reading.cells = mem_alloc(table->columns, sizeof(*reading.cells));
	for (size_t row = first; !result && row < table->rows && row < first + BLOCK_ROWS; row++) {
		reading.values = dataset_row(data, data->rows + row);
		result = table_read(table, row, &reading) ?: derive(plan, row, &reading);
		data->weight[data->rows + row] = reading.weight;
		if (columns->label >= 0)
			plan->text[row].label = reading.cells[columns->label];
		if (columns->capture >= 0)
			plan->text[row].capture = reading.cells[columns->capture];
	}
	*infinities += reading.infinities;
	free(reading.cells);
	progress_show(table->path, first, table->rows);
	return result;
}

static int read_blocks(const struct plan *plan, size_t *infinities)
{
	const struct table *table = plan->columns->table;
	size_t failed = SIZE_MAX;
	size_t infinite = 0;

#pragma omp parallel for schedule(dynamic) reduction(min : failed) reduction(+ : infinite) \
	if (table->size > PARALLEL_BYTES)
	for (size_t first = 0; first < table->rows; first += BLOCK_ROWS)
		if (first < failed && read_block(plan, first, &infinite))
			failed = first;
	*infinities += infinite;
	/* Read it again alone, so that the message is about the earliest fault. */
	return failed == SIZE_MAX ? 0 : read_block(plan, failed, &infinite);
}

int values_read(const struct columns *columns, struct dataset *data, struct values_text *text,
		size_t *infinities)
{
	struct plan plan = { columns, data, text };
	int result = 0;

	plan.slot = mem_alloc(columns->table->columns, sizeof(*plan.slot));
	plan.derived = mem_alloc(data->features.count, sizeof(*plan.derived));
	memset(plan.slot, -1, columns->table->columns * sizeof(*plan.slot));
	for (size_t slot = 0; !result && slot < data->features.count; slot++)
		result = plan_feature(&plan, slot);
	result = result ?: check_plan(&plan) ?: read_blocks(&plan, infinities);
	free(plan.derived);
	free(plan.slot);
	return result;
}
