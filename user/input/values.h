/* Reads the features of every row of a table, on all threads. */
#pragma once

#include "dataset/dataset.h"
#include "input/columns.h"

/* The text cells of a row that the caller turns into numbers. */
struct values_text {
	struct cell label;
	struct cell capture;
};

/*
 * Fills in the values and weights of the table's rows after the last row of `data`, where room
 * must be reserved, and one `text` a row. Adds to `infinities` those that it read as missing.
 */
int values_read(const struct columns *columns, struct dataset *data, struct values_text *text,
		size_t *infinities);
