/* What the columns of a table mean: which is the label, and which are features. */
#pragma once

#include "table/table.h"

/* A text column with more values than this names things, and does not describe them. */
#define COLUMNS_MAX_CATEGORIES 256

enum column_role {
	COLUMN_FEATURE,
	COLUMN_ADDRESS,
	COLUMN_PORT,
	COLUMN_ID,
	COLUMN_TIME,
	COLUMN_LABEL, /* a label, or something that gives it away */
	COLUMN_NOTE,  /* about the measurement and not the flow */
	COLUMN_FREE_TEXT,
	COLUMN_EMPTY,
};

struct column {
	enum column_role role;
	bool text; /* it holds categories, not numbers */
	bool empty;
	bool fractional; /* it holds a number that is not whole */
};

struct columns {
	const struct table *table;
	struct column *column;
	struct names names;  /* one a column, as a feature: ours in place of NetMate's */
	int label;	     /* or -1 */
	bool label_in_doubt; /* one column is last, and another is named as a label */
	int capture;	     /* or -1 */
	bool exported;	     /* it is the labelled export of `flowbpf flows` */
};

/*
 * `label` names the label's column, or is NULL for the usual one. `wanted` is the features that
 * will be asked for, or NULL. Without `needs_label`, only a column named as one is a label.
 * Call columns_free() whatever the result.
 */
int columns_survey(struct columns *columns, const struct table *table, const char *label,
		   const struct names *wanted, bool needs_label);
void columns_free(struct columns *columns);

/* The column of a feature, never the label's; or -1. Records no error. */
int columns_find(const struct columns *columns, const char *feature);

/* A word or two for messages. */
const char *columns_role_name(enum column_role role);
