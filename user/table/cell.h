/* The tokenizer of tables and label files: cuts a row of text into cells. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cell_syntax {
	char delimiter; /* ' ' stands for any run of blanks */
	bool arff;	/* backslashes escape inside any quotes, and % starts a comment */
};

/* A view of the row's text, without blanks or quotes around it. */
struct cell {
	const char *text;
	uint32_t length;
	char quote;   /* what it stood in, or 0 */
	bool escaped; /* backslashes escape in it */
};

static inline bool cell_is_blank(char byte, struct cell_syntax syntax)
{
	return byte == ' ' || byte == '\r' || (byte == '\t' && syntax.delimiter != '\t');
}

/*
 * Reads the cell at `at`. Returns where the next starts, which is past `end` after the last, or
 * NULL if a double quote is left open.
 */
const char *cell_next(const char *at, const char *end, struct cell_syntax syntax,
		      struct cell *cell);

/* The text with its escapes undone, for the caller to free. */
char *cell_string(const struct cell *cell);
/* Whether the text is `word`, in any case. */
bool cell_is(const struct cell *cell, const char *word);
/* Whether it is empty, or one of the words that tools write for "no value". */
bool cell_is_missing(const struct cell *cell);

/* For "%.*s" in messages. */
#define CELL_SHOWN(cell) (int)((cell)->length < 60 ? (cell)->length : 60), (cell)->text
