/* Turns one row of a table into cells and numbers. */
#include <math.h>

#include "base/err.h"
#include "table/layout.h"

/* A model file holds sums of weights up to 1e18. */
#define MAX_WEIGHT 1e9

/* After the last column come only a spreadsheet's empty cells, and an ARFF row's {WEIGHT}. */
static int read_tail(const struct table *table, const struct table_row *row, const char *at,
		     double *weight)
{
	const char *end = row->text + row->length;
	size_t cells = table->columns;
	size_t width = 0;
	struct cell cell;

	*weight = 1;
	while (table->form != TABLE_NDPI && at && at <= end) {
		at = cell_next(at, end, table->syntax, &cell);
		cells++;
		if (at && table->form == TABLE_ARFF && cell.length > 2 && *cell.text == '{') {
			cell = (struct cell){ cell.text + 1, cell.length - 2 };
			if (number_parse(&cell, table->numbers, weight) || *weight < 0 ||
			    *weight > MAX_WEIGHT)
				return table_fail(table, row->line,
						  "'%.*s' is not a weight from 0 to %g",
						  CELL_SHOWN(&cell), MAX_WEIGHT);
		} else if (!at || cell.length) {
			width = cells;
		}
	}
	if (width)
		return table_fail(table, row->line,
				  "%zu cells under %zu column names; name every column, and "
				  "quote any cell that holds the delimiter",
				  width, table->columns);
	return 0;
}

static int refuse_short(const struct table *table, const struct table_row *row, const char *at,
			size_t cells)
{
	if (!at)
		return table_fail(table, row->line, LAYOUT_OPEN_QUOTE);
	return table_fail(table, row->line,
			  "%zu cell%s under %zu column names; complete or remove the line", cells,
			  cells == 1 ? "" : "s", table->columns);
}

static int convert(const struct table *table, const struct table_row *row, size_t column,
		   struct table_reading *reading)
{
	const struct cell *cell = &reading->cells[column];
	const char *name = table->column[column].name;

	switch (number_parse(cell, table->numbers, &reading->values[reading->slot[column]])) {
	case NUMBER_TEXT:
		return table_fail(table, row->line,
				  "'%.*s' in column '%s' is not a number; correct it, or leave the "
				  "cell empty",
				  CELL_SHOWN(cell), name);
	case NUMBER_AMBIGUOUS:
		return table_fail(table, row->line,
				  "'%.*s' in column '%s' may hold thousands or decimals; give "
				  "--decimal point or --decimal comma",
				  CELL_SHOWN(cell), name);
	case NUMBER_INFINITE:
		reading->infinities++;
		return 0;
	default:
		return 0;
	}
}

static bool is_numeric(const struct table_reading *reading, size_t column)
{
	return reading->slot && reading->slot[column] >= 0;
}

static int read_sparse(const struct table *table, const struct table_row *row,
		       struct table_reading *reading)
{
	const char *rest = arff_sparse_cells(table, row, reading->cells);

	if (!rest)
		return -1;
	for (size_t column = 0; column < table->columns; column++)
		if (is_numeric(reading, column) && convert(table, row, column, reading))
			return -1;
	return read_tail(table, row, rest, &reading->weight);
}

/* The mark that number_parse_quick() may take without a second thought, or a byte like none. */
static char quick_mark(const struct table *table)
{
	struct number_style style = table->numbers;

	if (style.mark == table->syntax.delimiter || (!style.certain && style.mark == ','))
		return '0';
	return style.mark;
}

int table_read(const struct table *table, size_t index, struct table_reading *reading)
{
	const struct table_row *row = &table->row[index];
	const char delimiter = table->syntax.delimiter == ' ' ? '0' : table->syntax.delimiter;
	const char mark = quick_mark(table);
	const char *end = row->text + row->length;
	const char *at = row->text;

	if (table->form == TABLE_ARFF && *at == '{')
		return read_sparse(table, row, reading);
	for (size_t column = 0; column < table->columns; column++) {
		bool numeric = is_numeric(reading, column);

		if (at > end)
			return refuse_short(table, row, at, column);
		if (numeric) {
			const char *stop = number_parse_quick(
				at, mark, &reading->values[reading->slot[column]]);

			if (stop && (*stop == delimiter || stop == end)) {
				at = stop + 1;
				continue;
			}
		}
		at = cell_next(at, end, table->syntax, &reading->cells[column]);
		if (!at)
			return refuse_short(table, row, at, column);
		if (numeric && convert(table, row, column, reading))
			return -1;
	}
	return read_tail(table, row, at, &reading->weight);
}

int table_cells(const struct table *table, size_t row, struct cell *cells)
{
	return table_read(table, row, &(struct table_reading){ .cells = cells });
}
