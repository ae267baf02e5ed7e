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
	bool gather; /* ARFF lists the values met, and so writes nothing until sheet_close() */
};

struct sheet;

/* Writes to `fd`, which stays the caller's. Copies `columns`, but not what they point to. */
struct sheet *sheet_open(int fd, enum sheet_format format, const struct sheet_column *columns,
			 size_t count);

/* Takes whole rows, or with a count of 0 the header. Returns -1 with an error recorded. */
typedef int (*sheet_writer)(void *context, const char *data, size_t size, size_t rows);

/* As sheet_open(), for output that goes elsewhere than a descriptor. */
struct sheet *sheet_open_writer(sheet_writer writer, void *context, enum sheet_format format,
				const struct sheet_column *columns, size_t count);

/* One call a column, in order; the last column's call ends the row. */
void sheet_text(struct sheet *sheet, const char *text); /* NULL is missing */
void sheet_unsigned(struct sheet *sheet, uint64_t value);
void sheet_signed(struct sheet *sheet, int64_t value);
void sheet_real(struct sheet *sheet, double value);
void sheet_missing(struct sheet *sheet);
/* For a text column: 4 or 16 bytes, by `ip_version`. See also anonymize.h. */
void sheet_address(struct sheet *sheet, const uint8_t *bytes, int ip_version);
/* As sheet_signed(), but faster, for neighbouring columns of one row, none of them a time. */
void sheet_numbers(struct sheet *sheet, const int64_t *values, size_t count);

/*
 * Each reports the first write that failed since the sheet opened. sheet_check() writes nothing,
 * and sheet_close() takes NULL.
 */
int sheet_check(const struct sheet *sheet);
int sheet_flush(struct sheet *sheet);
int sheet_close(struct sheet *sheet);

/* For a command that has failed: a sheet that has no rows will not get a header either. */
void sheet_abandon(struct sheet *sheet);
