/*
 * The one way to print a table: rows of typed cells, as aligned text, CSV, JSON lines or ARFF.
 * Text stays text in each. Only whole rows are ever written.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/names.h"

enum sheet_format {
	SHEET_TABLE,
	SHEET_CSV,
	SHEET_JSON,
	SHEET_ARFF,
};

/* By enum sheet_format, ended by NULL. */
extern const char *const sheet_format_names[];

/* What a column holds. Only SHEET_TABLE turns numbers into readable units. */
enum sheet_kind {
	SHEET_TEXT,
	SHEET_NUMBER,
	SHEET_BYTES,
	SHEET_MICROSECONDS,
	SHEET_SHARE, /* 0 to 1, a percentage in SHEET_TABLE */
	SHEET_TIME,  /* microseconds since 1970, printed as RFC 3339 in UTC */
};

struct sheet_column {
	const char *name;
	enum sheet_kind kind;
	const struct names *values; /* optional: every value of a text column, for ARFF */
};

struct sheet;

/* Writes to `fd`, which stays the caller's. Copies `columns`, but not what they point to. */
struct sheet *sheet_open(int fd, enum sheet_format format, const struct sheet_column *columns,
			 size_t count);

/* One call a column, in order; the last column's call ends the row. */
void sheet_text(struct sheet *sheet, const char *text);
void sheet_unsigned(struct sheet *sheet, uint64_t value);
void sheet_signed(struct sheet *sheet, int64_t value);
void sheet_real(struct sheet *sheet, double value);
void sheet_missing(struct sheet *sheet);

/* Each reports the first write that failed since the sheet opened. sheet_close() takes NULL. */
int sheet_flush(struct sheet *sheet);
int sheet_close(struct sheet *sheet);
