#include "table/table.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "table/layout.h"

#define TEXT_PROBE_BYTES 4096
/* Spread over the table; the decimal mark shows in almost any of them. */
#define MARK_SAMPLE_CELLS 20000

char *table_name(const struct table *table, uint32_t line, const struct cell *cell)
{
	char *text = cell_string(cell);
	size_t skip = strspn(text, " ");
	size_t guards = strspn(text, "'");
	size_t length = strlen(text);

	/* The apostrophe that keeps a spreadsheet from running the text as a formula. */
	if (!table->syntax.arff && guards && text[guards] && strchr("=+-@\t\r", text[guards]))
		skip = 1;
	while (length > skip && text[length - 1] == ' ')
		length--;
	memmove(text, text + skip, length - skip);
	text[length - skip] = '\0';
	if (memchr(cell->text, 0, cell->length))
		table_fail(table, line, "the text holds a NUL byte; remove it");
	else if (text_is_utf8(text))
		return text;
	else
		table_fail(
			table, line,
			"the text is not UTF-8; convert the file, as with 'iconv -f cp1252 -t utf8'");
	free(text);
	return NULL;
}

struct table_column *layout_add_column(struct table *table, uint32_t line, const struct cell *name)
{
	char *text;

	if (table->columns == TABLE_MAX_COLUMNS) {
		table_fail(table, line, "more columns than the limit of %d", TABLE_MAX_COLUMNS);
		return NULL;
	}
	text = table_name(table, line, name);
	if (!text)
		return NULL;
	table->column = mem_resize(table->column, table->columns + 1, sizeof(*table->column));
	table->column[table->columns] = (struct table_column){ text };
	return &table->column[table->columns++];
}

static int check_is_text(const struct table *table)
{
	const char *text = table->text;

	if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
		return err_set("%s is UTF-16; convert it with 'iconv -f utf16 -t utf8'",
			       table->path);
	if (strncmp(text, "PK\3\4", 4) == 0)
		return err_set("%s is a workbook or a zip file; save the table as CSV",
			       table->path);
	if (memchr(text, 0, table->size < TEXT_PROBE_BYTES ? table->size : TEXT_PROBE_BYTES))
		return err_set(
			"%s holds NUL bytes, so it is not text; give a CSV, TSV or ARFF file, or --pcap for a capture",
			table->path);
	if (strncmp(text, "[{", 2) == 0)
		return err_set("%s is a JSON list; \"jq -c '.[]'\" puts one object on each line",
			       table->path);
	return 0;
}

/* The numbers vote. Without a vote, only semicolons suggest decimal commas. */
static struct number_style find_number_style(const struct table *table)
{
	size_t step = 1 + table->rows * table->columns / MARK_SAMPLE_CELLS;
	struct cell *cells = mem_alloc(table->columns, sizeof(*cells));
	size_t points = table->form != TABLE_CSV;
	size_t commas = 0;

	for (size_t row = 0; table->form == TABLE_CSV && row < table->rows; row += step) {
		if (table_cells(table, row, cells))
			break;
		for (size_t i = 0; i < table->columns; i++) {
			char mark = number_mark_shown(&cells[i]);

			points += mark == '.';
			commas += mark == ',';
		}
	}
	free(cells);
	if (!points && !commas)
		return (struct number_style){ table->syntax.delimiter == ';' ? ',' : '.' };
	return (struct number_style){ commas > points ? ',' : '.', !points || !commas };
}

static int read_form(struct table *table)
{
	if (json_lines_recognise(table))
		return json_lines_read(table);
	return arff_recognise(table) ? arff_read(table) : header_read(table);
}

static struct table *read_layout(struct table *table, char decimal_mark)
{
	if (check_is_text(table) || read_form(table)) {
		table_close(table);
		return NULL;
	}
	table->numbers = decimal_mark ? (struct number_style){ decimal_mark, true }
				      : find_number_style(table);
	return table;
}

struct table *table_open(const char *path, char decimal_mark)
{
	struct table *table = mem_alloc(1, sizeof(*table));

	table->path = mem_string(path);
	if (!source_load(table))
		return read_layout(table, decimal_mark);
	table_close(table);
	return NULL;
}

struct table *table_open_text(const char *name, const char *text, size_t size, char decimal_mark)
{
	struct table *table = mem_alloc(1, sizeof(*table));

	table->path = mem_string(name);
	table->text = memcpy(mem_alloc(size + NUMBER_PADDING, 1), text, size);
	table->size = size;
	return read_layout(table, decimal_mark);
}

void table_close(struct table *table)
{
	if (!table)
		return;
	for (size_t i = 0; i < table->columns; i++)
		free(table->column[i].name);
	source_release(table);
	free(table->column);
	free(table->row);
	free(table->path);
	free(table);
}

static const char *skip_punctuation(const char *name)
{
	while (*name && isascii(*name) && !isalnum(*name))
		name++;
	return name;
}

char *table_name_key(const char *name)
{
	char *key = mem_string(name);
	char *to = key;

	while (*(name = skip_punctuation(name)))
		*to++ = tolower((unsigned char)*name++);
	*to = '\0';
	return key;
}

bool table_same_name(const char *one, const char *other)
{
	for (;; one++, other++) {
		one = skip_punctuation(one);
		other = skip_punctuation(other);
		if (tolower((unsigned char)*one) != tolower((unsigned char)*other))
			return false;
		if (!*one)
			return true;
	}
}

int table_find(const struct table *table, const char *name)
{
	for (size_t i = 0; i < table->columns; i++)
		if (strcmp(table->column[i].name, name) == 0)
			return i;
	for (size_t i = 0; *skip_punctuation(name) && i < table->columns; i++)
		if (table_same_name(table->column[i].name, name))
			return i;
	return -1;
}
