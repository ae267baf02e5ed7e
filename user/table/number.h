/* Numbers as programs and spreadsheets write them, read exactly as strtod() would round them. */
#pragma once

#include <endian.h>
#include <string.h>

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

/* The two readers below look this far past a number, so their text must go on or be padded. */
#define NUMBER_PADDING 8
#define NUMBER_EACH_BYTE 0x0101010101010101ULL

/*
 * Appends a run of digits to `digits`, eight at a time: a branch on each would be mispredicted
 * once a number. Neighbours are joined in twos, fours and eights by three multiplications.
 */
static inline const char *number_add_digits(const char *at, uint64_t *digits)
{
	static const uint32_t scale[] = { 1,	  10,	   100,	     1000,     10000,
					  100000, 1000000, 10000000, 100000000 };
	unsigned int count;

	do {
		uint64_t others;
		uint64_t word;

		memcpy(&word, at, sizeof(word));
		word = le64toh(word) ^ '0' * NUMBER_EACH_BYTE;
		others = (word | (word + (0x80 - 10) * NUMBER_EACH_BYTE)) & 0x80 * NUMBER_EACH_BYTE;
		count = others ? __builtin_ctzll(others) / 8 : 8;
		word = word << 4 * (8 - count) << 4 * (8 - count);
		word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
		word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
		*digits = *digits * scale[count] + (word * (1 + (10000ULL << 32)) >> 32);
		at += count;
	} while (count == 8);
	return at;
}

/*
 * Reads [-]DIGITS[<mark>DIGITS], the form of nearly every cell. Returns where it stopped, or NULL
 * if number_parse() is needed.
 */
static inline const char *number_parse_quick(const char *at, char mark, double *value)
{
	const char *first = __builtin_expect(*at == '-', 0) ? at + 1 : at;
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
