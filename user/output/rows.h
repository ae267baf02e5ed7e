/*
 * Flow records as rows. Every row starts with the flow's identity, totals and end reason. Then
 * come the other features, and the optional columns in the order of struct rows_notes.
 */
#pragma once

#include "base/names.h"
#include "meter/record.h"
#include "output/sheet.h"

/* The features that every row has, whichever were asked for. */
#define ROWS_TOTALS "protocol,duration,fpackets,fbytes,bpackets,bbytes"

/* By enum flow_end, ended by NULL. */
extern const char *const rows_end_names[];

/* Which columns to write. What it points to must outlive the rows. */
struct rows_layout {
	enum sheet_format format;
	const struct names *features; /* optional; those that every row has are not repeated */
	bool interface;
	bool answer;		     /* `class` and `confidence` */
	const struct names *classes; /* optional: every class, for ARFF */
	const char *const *extra;    /* optional: names of text columns, ended by NULL */
	bool capture;
	bool label;
};

/* The optional cells of one row. NULL is a missing value. */
struct rows_notes {
	const char *interface;
	struct record_answer answer;
	const char *const *extra; /* one for each extra column */
	const char *capture;
	const char *label;
};

struct rows;

/* NULL if a feature is no flow feature. The rest is as for a sheet. */
struct rows *rows_open(int fd, const struct rows_layout *layout);
struct rows *rows_open_writer(sheet_writer writer, void *context, const struct rows_layout *layout);

/* `notes` may be NULL. Fails once any write has. */
int rows_write(struct rows *rows, const struct record *record, const struct rows_notes *notes);
int rows_flush(struct rows *rows);
void rows_abandon(struct rows *rows);
int rows_close(struct rows *rows);
