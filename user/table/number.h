/* Numbers as programs and spreadsheets write them, read exactly as strtod() would round them. */
#pragma once

#include "table/cell.h"

/* The decimal mark of a table. */
struct number_style {
	char mark;    /* '.' or ',' */
	bool certain; /* if not, a number that reads two ways, such as 1,234, is ambiguous */
};

enum number_kind {
	NUMBER_PLAIN,
	NUMBER_MISSING,
	NUMBER_INFINITE,
	NUMBER_AMBIGUOUS,
	NUMBER_TEXT,
};

/* `value` is NAN unless the result is NUMBER_PLAIN. True and false are 1 and 0. */
enum number_kind number_parse(const struct cell *cell, struct number_style style, double *value);

/* The only decimal mark under which the cell is a number, or 0. */
char number_mark_shown(const struct cell *cell);

/* Any 18 digits fit a signed 64-bit integer. */
#define NUMBER_QUICK_DIGITS 18

/* The double nearest to `digits` / 10^`places`, for up to NUMBER_QUICK_DIGITS places. */
double number_scale(uint64_t digits, unsigned int places);

static inline const char *number_add_digits(const char *at, uint64_t *digits)
{
	for (unsigned int digit; (digit = (unsigned char)*at - '0') < 10; at++)
		*digits = *digits * 10 + digit;
	return at;
}

/*
 * Reads [-]DIGITS[<mark>DIGITS], the form of nearly every cell, from text that ends in another
 * byte. Returns where it stopped, or NULL if number_parse() is needed.
 */
static inline const char *number_parse_quick(const char *at, char mark, double *value)
{
	const char *first = at + (*at == '-');
	uint64_t digits = 0;
	const char *point = number_add_digits(first, &digits);
	const char *stop = point;

	if (point == first || point - first > NUMBER_QUICK_DIGITS)
		return NULL;
	if (*point == mark) {
		stop = number_add_digits(point + 1, &digits);
		if (stop - first > NUMBER_QUICK_DIGITS + 2)
			return NULL;
		*value = number_scale(digits, stop - point - 1);
	} else {
		*value = (int64_t)digits;
	}
	if (first != at)
		*value = -*value;
	return stop;
}
