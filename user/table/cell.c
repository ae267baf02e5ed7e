#include "table/cell.h"

#include <string.h>

#include "base/mem.h"

static const char *skip_blanks(const char *at, const char *end, struct cell_syntax syntax)
{
	while (at < end && cell_is_blank(*at, syntax))
		at++;
	return at;
}

static const char *closing_quote(const char *at, const char *end, const struct cell *cell)
{
	for (; at < end; at++) {
		bool pair = at + 1 < end && (*at == cell->quote ? at[1] == cell->quote
								: *at == '\\' && cell->escaped);

		if (pair)
			at++;
		else if (*at == cell->quote)
			return at;
	}
	return NULL;
}

/* Where the next cell starts if this one may end at `at`, or else NULL. */
static const char *after_cell(const char *at, const char *end, struct cell_syntax syntax)
{
	const char *next = skip_blanks(at, end, syntax);

	if (next == end || (syntax.arff && *next == '%'))
		return end + 1;
	if (*next == syntax.delimiter)
		return next + 1;
	return syntax.delimiter == ' ' && next > at ? next : NULL;
}

static const char *read_plain(const char *at, const char *end, struct cell_syntax syntax,
			      struct cell *cell)
{
	const char *stop = at;
	const char *next;

	while (stop < end && *stop != syntax.delimiter && !(syntax.arff && *stop == '%') &&
	       !(*stop == '\t' && syntax.delimiter == ' '))
		stop++;
	next = after_cell(stop, end, syntax);
	while (stop > at && cell_is_blank(stop[-1], syntax))
		stop--;
	*cell = (struct cell){ at, stop - at };
	return next;
}

const char *cell_next(const char *at, const char *end, struct cell_syntax syntax, struct cell *cell)
{
	const char *close;
	const char *next;

	at = skip_blanks(at, end, syntax);
	if (at == end || (*at != '"' && *at != '\''))
		return read_plain(at, end, syntax, cell);

	/* Weka writes single quotes and backslashes in CSV too. */
	*cell = (struct cell){ at + 1, 0, *at, syntax.arff || *at == '\'' };
	close = closing_quote(at + 1, end, cell);
	if (!close && *at == '"')
		return NULL;
	next = close ? after_cell(close + 1, end, syntax) : NULL;
	if (!next)
		return read_plain(at, end, syntax, cell);
	cell->length = close - cell->text;
	return next;
}

static char unescape(char letter)
{
	return letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter == 't' ? '\t' : letter;
}

char *cell_string(const struct cell *cell)
{
	const char *end = cell->text + cell->length;
	char *text = mem_alloc(cell->length + 1, 1);
	char *to = text;

	for (const char *at = cell->text; at < end; at++) {
		if (cell->escaped && *at == '\\' && at + 1 < end) {
			*to++ = unescape(*++at);
			continue;
		}
		*to++ = *at;
		if (cell->quote && *at == cell->quote)
			at++;
	}
	return text;
}

bool cell_is(const struct cell *cell, const char *word)
{
	return strlen(word) == cell->length && strncasecmp(cell->text, word, cell->length) == 0;
}

bool cell_is_missing(const struct cell *cell)
{
	static const char *const words[] = { "?", "NA", "NaN", "<NA>", "#N/A" };

	/* ARFF tells the value '?' from the missing value by its quotes. */
	if (cell->length && cell->escaped)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strlen(words[i]) == cell->length && !memcmp(cell->text, words[i], cell->length))
			return true;
	return !cell->length;
}
