/* The header and the sparse rows of Weka's ARFF. */
#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "table/layout.h"

static const struct cell_syntax words = { ' ', true };
static const struct cell_syntax commas = { ',', true };

/* A spreadsheet that saves an ARFF file pads its lines with commas. */
static const char *trimmed_end(const struct table_row *row)
{
	const char *end = row->text + row->length;

	while (end > row->text && (end[-1] == ',' || isspace((unsigned char)end[-1])))
		end--;
	return end;
}

bool arff_recognise(const struct table *table)
{
	const struct table arff = { table->path, TABLE_ARFF, commas };
	struct layout_cursor cursor = lines_start(table);
	struct table_row row;
	struct cell keyword;

	return lines_next(&arff, &cursor, &row) > 0 &&
	       cell_next(row.text, trimmed_end(&row), words, &keyword) &&
	       (cell_is(&keyword, "@relation") || cell_is(&keyword, "@attribute"));
}

static int read_type(struct table *table, uint32_t line, const char *at, const char *end,
		     struct table_column *column)
{
	struct cell type = { at };

	column->omitted = (struct cell){ "0", 1 };
	if (at < end && *at == '{') {
		const char *close = memrchr(at, '}', end - at);

		if (close && cell_next(at + 1, close, commas, &column->omitted))
			return 0;
		return table_fail(table, line, "the values of '%s' lack their closing }",
				  column->name);
	}
	if (at < end)
		cell_next(at, end, words, &type);
	if (cell_is(&type, "numeric") || cell_is(&type, "real") || cell_is(&type, "integer"))
		column->type = TABLE_NUMERIC;
	else if (cell_is(&type, "date"))
		column->type = TABLE_DATE;
	else if (!cell_is(&type, "string"))
		return table_fail(
			table, line,
			"'%s' has the type '%.*s'; use numeric, string, date or {VALUES}, "
			"and quote a name that has spaces",
			column->name, CELL_SHOWN(&type));
	return 0;
}

static int read_attribute(struct table *table, uint32_t line, const char *at, const char *end)
{
	struct table_column *column;
	const char *brace;
	struct cell name;

	if (at >= end || !(at = cell_next(at, end, words, &name)))
		return table_fail(table, line, "@attribute needs a name and a type");
	brace = name.quote ? NULL : memchr(name.text, '{', name.length);
	if (brace) {
		name.length = brace - name.text;
		at = brace;
	}
	column = layout_add_column(table, line, &name);
	return column ? read_type(table, line, at, end, column) : -1;
}

/* Weka also takes tabs or spaces between values. */
static char choose_delimiter(const struct table *table, struct layout_cursor cursor)
{
	struct table_row row;

	if (lines_next(table, &cursor, &row) <= 0 || *row.text == '{' ||
	    memchr(row.text, ',', row.length))
		return ',';
	return ' ';
}

int arff_read(struct table *table)
{
	struct layout_cursor cursor = lines_start(table);
	struct table_row row;
	int more;

	table->form = TABLE_ARFF;
	table->syntax = commas;
	while ((more = lines_next(table, &cursor, &row)) > 0) {
		const char *end = trimmed_end(&row);
		struct cell keyword;
		const char *rest = cell_next(row.text, end, words, &keyword);

		if (rest && cell_is(&keyword, "@data") && table->columns) {
			table->syntax.delimiter = choose_delimiter(table, cursor);
			return lines_index(table, cursor, (struct table_row){ 0 });
		}
		if (rest && cell_is(&keyword, "@attribute")) {
			if (read_attribute(table, row.line, rest, end))
				return -1;
		} else if (!rest || !cell_is(&keyword, "@relation")) {
			return table_fail(table, row.line, "expected @attribute%s",
					  table->columns ? " or @data" : "");
		}
	}
	return more
		       ?: err_set("%s: the ARFF file has no @data line; it may be cut off",
				  table->path);
}

const char *arff_sparse_cells(const struct table *table, const struct table_row *row,
			      struct cell *cells)
{
	const char *end = row->text + row->length;
	const char *close = memchr(row->text, '}', row->length);
	const char *at = row->text + 1;

	for (size_t i = 0; i < table->columns; i++)
		cells[i] = table->column[i].omitted;
	while (close && at && (at += strspn(at, " \t")) < close) {
		uint64_t index = 0;
		const char *value = number_add_digits(at, &index);

		if (value == at || value - at > NUMBER_QUICK_DIGITS || index >= table->columns)
			break;
		at = cell_next(value, close, commas, &cells[index]);
	}
	if (close && at && at >= close)
		return close + 1 < end && close[1] == ',' ? close + 2 : close + 1;
	table_fail(table, row->line, "a sparse row is {INDEX VALUE, ...}, with indexes below %zu",
		   table->columns);
	return NULL;
}
