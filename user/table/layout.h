/* The steps of opening a table, shared by the files of this folder. */
#pragma once

#include "table/table.h"

#define LAYOUT_NDPI_HEADER "#flow_id"
#define LAYOUT_OPEN_QUOTE "a quote is never closed; close or remove it"

/* A place in the table's text. */
struct layout_cursor {
	const char *at;
	const char *end;
	uint32_t line;
	char newline;
	size_t hollow_rows; /* passed so far: delimiters with nothing between them */
};

/* source.c: sets table->text. */
int source_load(struct table *table);
void source_release(struct table *table);

/* lines.c */
struct layout_cursor lines_start(const struct table *table);
/* Takes the next row that is not empty. Returns 1 if there is one, or 0 at the end. */
int lines_next(const struct table *table, struct layout_cursor *cursor, struct table_row *row);
/* Fills in table->row from the cursor on. `header` may be empty. */
int lines_index(struct table *table, struct layout_cursor cursor, struct table_row header);

/* Each form's reader sets the syntax and the columns, and indexes the rows. */
int header_read(struct table *table);
bool json_lines_recognise(const struct table *table);
int json_lines_read(struct table *table);
bool arff_recognise(const struct table *table);
int arff_read(struct table *table);
/* Reads {INDEX VALUE, ...} and returns what follows it, or NULL. */
const char *arff_sparse_cells(const struct table *table, const struct table_row *row,
			      struct cell *cells);

/* table.c: appends a column, or returns NULL. */
struct table_column *layout_add_column(struct table *table, uint32_t line, const struct cell *name);
