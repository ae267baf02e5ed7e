/*
 * A file of named columns, indexed by row: CSV, TSV, ARFF, JSON lines or a Zeek log, plain or
 * gzipped. It settles the file's form; what the columns mean is the caller's business. Messages
 * name the file and the line. Threads may share an open table.
 */
#pragma once

#include "base/names.h"
#include "table/number.h"

/* Each is far above the 248 columns and 4 KiB lines of published tables. */
#define TABLE_MAX_COLUMNS 8192
#define TABLE_MAX_LINE_BYTES (1 << 20)
/* Of the text that a pipe or a gzip file yields, which is held in memory. */
#define TABLE_MAX_STREAM_BYTES (8ULL << 30)

#define TABLE_BYTE_ORDER_MARK "\xef\xbb\xbf"

enum table_form {
	TABLE_CSV,
	TABLE_ARFF,
	TABLE_ZEEK,
	TABLE_JSON, /* only while it is being rewritten as CSV */
	TABLE_NDPI, /* ndpiReader quotes nothing, so a row may hold stray line breaks and commas */
};

/* What an ARFF header declares. */
enum table_type {
	TABLE_UNTYPED,
	TABLE_NUMERIC,
	TABLE_DATE,
};

struct table_column {
	char *name; /* as the file spells it; may be empty, or repeat */
	enum table_type type;
	struct cell omitted; /* its value where a sparse row leaves it out */
};

struct table_row {
	const char *text;
	uint32_t length;
	uint32_t line;
};

struct table {
	char *path;
	enum table_form form;
	struct cell_syntax syntax;
	struct number_style numbers;
	struct table_column *column;
	size_t columns;
	struct table_row *row; /* without titles, comments, empty rows and repeated headers */
	size_t rows;
	size_t hollow_rows; /* before the last row, and left out: every cell is empty */

	char *text; /* followed by NUMBER_PADDING NULs */
	size_t size;
	bool mapped;
};

/* `path` may be "-". `decimal_mark` is '.' or ',', or 0 to tell it from the numbers. */
struct table *table_open(const char *path, char decimal_mark);
/* The same for a copy of `text`, which messages call `name`. */
struct table *table_open_text(const char *name, const char *text, size_t size, char decimal_mark);
void table_close(struct table *table);

/*
 * The column of this name, or else the first whose name differs only in case, spaces and
 * punctuation; -1 if there is none. Records no error.
 */
int table_find(const struct table *table, const char *name);
bool table_same_name(const char *one, const char *other);
/* What is left of a name without those, for the caller to free. */
char *table_name_key(const char *name);

/* Fills in one cell a column. */
int table_cells(const struct table *table, size_t row, struct cell *cells);

/* Where one row's contents go. */
struct table_reading {
	const int32_t *slot; /* for each column, an index in `values`, or -1 to get its cell */
	double *values;	     /* NAN where missing or infinite */
	struct cell *cells;  /* one a column */
	double weight;	     /* an ARFF row's own, or 1 */
	size_t infinities;   /* so far */
};

int table_read(const struct table *table, size_t row, struct table_reading *reading);

/* A cell as a name: a label or a column's. NULL unless it is UTF-8. The caller frees it. */
char *table_name(const struct table *table, uint32_t line, const struct cell *cell);

#define table_fail(table, line, format, ...) \
	err_set("%s, line %u: " format, (table)->path, (unsigned int)(line), ##__VA_ARGS__)
