/* The rows of label files. */
#pragma once

#include "flow.h"
#include "table/table.h"

#define LABEL_NO_TIME INT64_MIN

struct label_row {
	struct flow_key key; /* its ends are in the file's order; a protocol of 0 stands for any */
	int64_t start_us;    /* since 1970, or LABEL_NO_TIME */
	int32_t label;	     /* a number in `labels`, or -1 for none */
};

/* All zeroes is the empty list. */
struct label_rows {
	struct names labels;
	struct label_row *row;
	size_t count;
	size_t capacity;
};

/* Appends the table's TCP and UDP rows. `column` holds the label; NULL finds it. */
int label_file_read(const struct table *table, const char *column, struct label_rows *rows);
void label_rows_free(struct label_rows *rows);

/* The number of an IP protocol that is given by name, or -1. */
int label_protocol_number(const struct cell *cell);
