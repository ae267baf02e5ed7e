/*
 * Any bytes as one text cell of each format: valid UTF-8 that its readers take for text alone.
 * Each function writes at most quote_room() bytes at `out` and returns the end, with no NUL.
 */
#pragma once

#include <stddef.h>

static inline size_t quote_room(size_t length)
{
	return 6 * length + 4;
}

/* Text that a spreadsheet would run, as it starts with = + - or @, gets an apostrophe first. */
char *quote_csv(char *out, const char *text);
char *quote_json(char *out, const char *text);
char *quote_arff(char *out, const char *text);
char *quote_terminal(char *out, const char *text);

/* The columns that the result of quote_terminal() takes. */
size_t quote_width(const char *text);
