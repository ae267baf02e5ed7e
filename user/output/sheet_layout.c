/* The formats of a sheet: their headers, a table's alignment, and the way to the writer. */
#include <string.h>

#include "output/quote.h"
#include "output/sheet_private.h"

#define COLUMN_GAP 2
#define SPOOL_STEP 65536
/* "10.0 min", so that a table that grows row by row seldom has to widen. */
#define UNIT_WIDTH 8

static void append(struct sheet_buffer *out, const char *text)
{
	char *end = stpcpy(sheet_reserve(out, strlen(text) + 1), text);

	out->used = end - out->data;
}

static void append_quoted(const struct sheet *sheet, struct sheet_buffer *out, const char *text)
{
	char *end = sheet->style->quote(sheet_reserve(out, quote_room(strlen(text))), text);

	out->used = end - out->data;
}

static void csv_header(struct sheet *sheet, struct sheet_buffer *out)
{
	for (size_t i = 0; i < sheet->count; i++) {
		append_quoted(sheet, out, sheet->slots[i].column.name);
		append(out, i + 1 < sheet->count ? "," : "\n");
	}
}

static void arff_type(const struct sheet *sheet, const struct sheet_slot *slot,
		      struct sheet_buffer *out)
{
	const struct names *values = slot->column.gather ? &slot->gathered : slot->column.values;

	if (!values || !values->count) {
		/* Weka's dates stop at milliseconds, and would misread ours. */
		bool text = slot->column.kind == SHEET_TEXT || slot->column.kind == SHEET_TIME;

		append(out, text ? " string\n" : " numeric\n");
		return;
	}
	for (size_t i = 0; i < values->count; i++) {
		append(out, i ? "," : " {");
		append_quoted(sheet, out, values->name[i]);
	}
	append(out, "}\n");
}

static void arff_header(struct sheet *sheet, struct sheet_buffer *out)
{
	append(out, "@relation flowbpf\n\n");
	for (size_t i = 0; i < sheet->count; i++) {
		append(out, "@attribute ");
		append_quoted(sheet, out, sheet->slots[i].column.name);
		arff_type(sheet, &sheet->slots[i], out);
	}
	append(out, "\n@data\n");
}

/* Aligns one row of cells, each ended by a NUL, and returns the next row. */
static const char *table_row(const struct sheet *sheet, const char *cell, struct sheet_buffer *out)
{
	size_t start = out->used;

	for (size_t i = 0; i < sheet->count; i++) {
		const struct sheet_slot *slot = &sheet->slots[i];
		bool left = slot->column.kind == SHEET_TEXT || slot->column.kind == SHEET_TIME;
		size_t length = strlen(cell), padding = slot->width - quote_width(cell);
		size_t size = length + padding + COLUMN_GAP;
		char *field = memset(sheet_reserve(out, size), ' ', size);

		*stpcpy(field + (left ? 0 : padding), cell) = ' ';
		out->used += size;
		cell += length + 1;
	}
	while (out->used > start && out->data[out->used - 1] == ' ')
		out->used--;
	append(out, "\n");
	return cell;
}

/* Fits the columns to `rows` of cells, and tells whether any grew. */
static bool table_widen(struct sheet *sheet, const char *cell, size_t rows)
{
	bool grew = false;

	for (size_t row = 0; row < rows; row++) {
		for (size_t i = 0; i < sheet->count; i++, cell += strlen(cell) + 1) {
			struct sheet_slot *slot = &sheet->slots[i];
			size_t width = quote_width(cell);

			if (width < UNIT_WIDTH && (slot->column.kind == SHEET_BYTES ||
						   slot->column.kind == SHEET_MICROSECONDS))
				width = UNIT_WIDTH;
			if (width > slot->width) {
				slot->width = width;
				grew = true;
			}
		}
	}
	return grew;
}

static void table_header(struct sheet *sheet, struct sheet_buffer *out)
{
	struct sheet_buffer names = { 0 };

	sheet_reserve(&names, 1);
	for (size_t i = 0; i < sheet->count; i++) {
		append_quoted(sheet, &names, sheet->slots[i].column.name);
		names.data[names.used++] = '\0';
	}
	table_widen(sheet, names.data, 1);
	table_row(sheet, names.data, out);
	free(names.data);
}

const struct sheet_style sheet_styles[] = {
	[SHEET_TABLE] = { quote_terminal, "-", NULL, '\0', table_header },
	[SHEET_CSV] = { quote_csv, "", "\n", ',', csv_header },
	[SHEET_JSON] = { quote_json, "null", "}\n", ',', NULL },
	[SHEET_ARFF] = { quote_arff, "?", "\n", ',', arff_header },
};

static void deliver(struct sheet *sheet, const char *data, size_t size, size_t rows)
{
	if (size && !sheet->failure && sheet->writer(sheet->context, data, size, rows))
		sheet->failure = mem_string(err_text());
}

static void deliver_header(struct sheet *sheet)
{
	struct sheet_buffer header = { 0 };

	if (sheet->style->header)
		sheet->style->header(sheet, &header);
	deliver(sheet, header.data, header.used, 0);
	sheet->has_header = true;
	free(header.data);
}

/* The header is repeated whenever a column has to widen. */
static void emit_table(struct sheet *sheet)
{
	struct sheet_buffer lines = { 0 };
	const char *cell = sheet->cells.data;

	if (table_widen(sheet, cell, sheet->rows) || !sheet->has_header)
		deliver_header(sheet);
	for (size_t row = 0; row < sheet->rows; row++)
		cell = table_row(sheet, cell, &lines);
	deliver(sheet, lines.data, lines.used, sheet->rows);
	free(lines.data);
}

static void spool_failed(struct sheet *sheet)
{
	if (!sheet->failure)
		sheet->failure =
			mem_printf("cannot keep ARFF rows in %s: %m; use --format csv", P_tmpdir);
}

static void spool_rows(struct sheet *sheet)
{
	if (!sheet->spool)
		sheet->spool = tmpfile();
	if (!sheet->spool || fwrite(sheet->cells.data, sheet->whole, 1, sheet->spool) != 1)
		spool_failed(sheet);
}

static void emit_spooled(struct sheet *sheet)
{
	char block[SPOOL_STEP];
	size_t size;

	if (fseek(sheet->spool, 0, SEEK_SET))
		spool_failed(sheet);
	while ((size = fread(block, 1, sizeof(block), sheet->spool)))
		deliver(sheet, block, size, 1);
	if (ferror(sheet->spool))
		spool_failed(sheet);
	fclose(sheet->spool);
}

void sheet_emit(struct sheet *sheet, bool last)
{
	if (!sheet->rows && !last)
		return;
	if (sheet->format == SHEET_TABLE) {
		emit_table(sheet);
	} else if (sheet->gathers && !last) {
		spool_rows(sheet);
	} else {
		if (!sheet->has_header)
			deliver_header(sheet);
		if (sheet->spool)
			emit_spooled(sheet);
		deliver(sheet, sheet->cells.data, sheet->whole, sheet->rows);
	}
	sheet->cells.used -= sheet->whole;
	if (sheet->cells.used)
		memmove(sheet->cells.data, sheet->cells.data + sheet->whole, sheet->cells.used);
	sheet->whole = sheet->rows = 0;
}
