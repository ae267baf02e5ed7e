/* Options as tables: one row gives an option's name, its help, its parser and its variable. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct option_row {
	const char *name;  /* without dashes; NULL ends a table */
	const char *value; /* its placeholder in help, or NULL for a flag */
	const char *help;
	int (*parse)(const char *text, void *target);
	void *target;
	char letter; /* the short form, if any */
	bool many;   /* the words that follow its value are further values */
};

/* Words from the command line, which owns them. */
struct option_words {
	const char **word;
	size_t count;
};

/* Parsers for rows, each named with the type of its target. */
int option_flag(const char *text, void *target);     /* bool */
int option_text(const char *text, void *target);     /* const char * */
int option_append(const char *text, void *target);   /* struct option_words */
int option_count(const char *text, void *target);    /* uint32_t, 1 or more */
int option_several(const char *text, void *target);  /* uint32_t, 2 or more */
int option_whole(const char *text, void *target);    /* uint64_t */
int option_fraction(const char *text, void *target); /* double, 0 to 1 */
int option_seconds(const char *text, void *target);  /* uint64_t, in microseconds, 1 or more */

/*
 * Parses argv[1] onwards against a NULL-terminated list of tables. Words that belong to no option
 * go to `operands`. Returns 1 if help was asked for.
 */
int options_parse(const struct option_row *const *tables, int argc, char **argv,
		  struct option_words *operands);
void options_print_help(const struct option_row *const *tables, FILE *out);
