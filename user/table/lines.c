/* Finds where a table's rows start and end. */
#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "table/layout.h"

#define DOS_END_OF_FILE '\x1a'

static size_t within_limit(const char *at, const char *end)
{
	return end - at > TABLE_MAX_LINE_BYTES ? TABLE_MAX_LINE_BYTES + 1 : end - at;
}

struct layout_cursor lines_start(const struct table *table)
{
	struct layout_cursor cursor = { table->text, table->text + table->size, 1, '\n' };
	size_t span = within_limit(cursor.at, cursor.end);

	if (!memchr(cursor.at, '\n', span) && memchr(cursor.at, '\r', span))
		cursor.newline = '\r';
	if (table->size && cursor.end[-1] == DOS_END_OF_FILE)
		cursor.end--;
	return cursor;
}

/* The end of the line that holds `at`, or a place past the limit on a row. */
static const char *line_end(const struct layout_cursor *cursor, const char *at)
{
	size_t span = within_limit(at, cursor->end);

	return memchr(at, cursor->newline, span) ?: at + span;
}

/* The end of a row whose quoted cells may hold line breaks. NULL if a quote never closes. */
static const char *quoted_row_end(const struct table *table, struct layout_cursor *cursor,
				  const char *at, const char *stop)
{
	const char *limit = at + within_limit(at, cursor->end);
	struct cell cell;

	while (at <= stop) {
		const char *next = cell_next(at, stop, table->syntax, &cell);
		const char *close = stop;

		if (next) {
			at = next;
			continue;
		}
		/* Look past doubled quotes, and go on from the one that closes the cell. */
		while (close < limit && (*close != '"' || close[1] == '"')) {
			cursor->line += *close == cursor->newline;
			close += 1 + (*close == '"');
		}
		if (close >= limit)
			return NULL;
		stop = line_end(cursor, close);
		at = cell_next(close + 1, stop, table->syntax, &cell);
		if (!at || cell.length)
			return NULL;
	}
	return stop;
}

static bool has_odd_quotes(const char *at, const char *stop)
{
	bool odd = false;

	for (; (at = memchr(at, '"', stop - at)); at++)
		odd = !odd;
	return odd;
}

/* Every row of ndpiReader's starts with two numbers: the flow's and its protocol's. */
static bool continues_ndpi_row(const char *at, char delimiter)
{
	for (int i = 0; i < 2; i++) {
		size_t digits = strspn(at, "0123456789");

		if (!digits || at[digits] != delimiter)
			return i ||
			       strncmp(at, LAYOUT_NDPI_HEADER, strlen(LAYOUT_NDPI_HEADER)) != 0;
		at += digits + 1;
	}
	return false;
}

static bool is_empty(const char *at, const char *stop, struct cell_syntax syntax)
{
	while (at < stop && (*at == syntax.delimiter || *at == '"' || isspace((unsigned char)*at)))
		at++;
	return at == stop || (syntax.arff && *at == '%');
}

static int take_row(const struct table *table, struct layout_cursor *cursor, struct table_row *row)
{
	const char *at = cursor->at;
	uint32_t line = cursor->line++;
	const char *stop;

	/* Files that were joined have a mark at the start of each. */
	if (*at == TABLE_BYTE_ORDER_MARK[0] &&
	    !strncmp(at, TABLE_BYTE_ORDER_MARK, strlen(TABLE_BYTE_ORDER_MARK)))
		at += strlen(TABLE_BYTE_ORDER_MARK);
	stop = line_end(cursor, at);
	if (table->form == TABLE_CSV && has_odd_quotes(at, stop))
		stop = quoted_row_end(table, cursor, at, stop);
	if (!stop)
		return table_fail(table, line, LAYOUT_OPEN_QUOTE);
	while (table->form == TABLE_NDPI && stop + 1 < cursor->end &&
	       stop - at <= TABLE_MAX_LINE_BYTES &&
	       continues_ndpi_row(stop + 1, table->syntax.delimiter)) {
		stop = line_end(cursor, stop + 1);
		cursor->line++;
	}
	if (stop - at > TABLE_MAX_LINE_BYTES)
		return table_fail(table, line, "the line is longer than the limit of %d MiB",
				  TABLE_MAX_LINE_BYTES >> 20);
	cursor->at = stop + 1;
	while (stop > at && stop[-1] == '\r')
		stop--;
	*row = (struct table_row){ at, stop - at, line };
	return 0;
}

int lines_next(const struct table *table, struct layout_cursor *cursor, struct table_row *row)
{
	while (cursor->at < cursor->end) {
		if (take_row(table, cursor, row))
			return -1;
		if (!is_empty(row->text, row->text + row->length, table->syntax))
			return 1;
		cursor->hollow_rows += !table->syntax.arff &&
				       memchr(row->text, table->syntax.delimiter, row->length);
	}
	return 0;
}

/* A row may start with # too, as Excel's #N/A does, but then it has all its cells. */
static bool is_comment(const struct table *table, const struct table_row *row)
{
	size_t cells = 1;

	if (*row->text != '#' || table->form == TABLE_ARFF)
		return false;
	for (size_t i = 0; i < row->length; i++)
		cells += row->text[i] == table->syntax.delimiter;
	return table->form == TABLE_ZEEK || cells < table->columns || row->text[1] == ' ';
}

int lines_index(struct table *table, struct layout_cursor cursor, struct table_row header)
{
	size_t capacity = 0;
	struct table_row row;
	int more;

	cursor.hollow_rows = 0;
	while ((more = lines_next(table, &cursor, &row)) > 0) {
		if (row.length == header.length && memcmp(row.text, header.text, row.length) == 0)
			continue;
		if (is_comment(table, &row))
			continue;
		if (table->rows == INT32_MAX)
			return table_fail(table, row.line, "more rows than the limit of 2^31");
		mem_reserve(table->row, capacity, table->rows + 1);
		table->row[table->rows++] = row;
		table->hollow_rows = cursor.hollow_rows;
	}
	return more;
}
