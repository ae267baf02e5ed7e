#include "table/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/mem.h"

/* The largest double, written out, has 309 digits. */
#define LONGEST_NUMBER 400
#define EXACT_IN_DOUBLE (1ULL << 53)
#define UNICODE_MINUS "\u2212"

static const double power_of_ten[NUMBER_QUICK_DIGITS + 1] = {
	1e0,  1e1,  1e2,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
};

double number_scale(uint64_t digits, unsigned int places)
{
	unsigned __int128 dividend;
	uint64_t quotient;
	uint64_t divisor;
	int shift;

	/* Both operands are exact, so the division rounds once (Clinger, 1990). */
	if (digits <= EXACT_IN_DOUBLE)
		return (double)(int64_t)digits / power_of_ten[places];

	/* Divide to 62 bits or more; the last bit stands for the remainder, and breaks ties. */
	divisor = (int64_t)power_of_ten[places];
	shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
	dividend = (unsigned __int128)digits << shift;
	quotient = dividend / divisor;
	quotient |= (unsigned __int128)quotient * divisor != dividend;
	return (double)(int64_t)quotient / (double)(1ULL << shift / 2) /
	       (double)(1ULL << (shift - shift / 2));
}

static size_t starts_with(const char *at, const char *end, const char *prefix)
{
	size_t length = strlen(prefix);

	return (size_t)(end - at) >= length && memcmp(at, prefix, length) == 0 ? length : 0;
}

/* The bytes of a thousands separator at `at`, if exactly three digits follow it. */
static size_t group_separator(const char *at, const char *end, char mark)
{
	const char *separators[] = {
		mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"
	};

	for (size_t i = 0; i < ARRAY_SIZE(separators); i++) {
		size_t length = starts_with(at, end, separators[i]);
		const char *stop = at + length;

		while (length && stop < end && isdigit((unsigned char)*stop))
			stop++;
		if (stop == at + length + 3)
			return length;
	}
	return 0;
}

/* Copies the digits before the decimal mark, less any thousands separators. */
static const char *copy_whole_part(const char *at, const char *end, char mark, char **to)
{
	const char *first = at;
	size_t skip;

	while (at < end && isdigit((unsigned char)*at))
		*(*to)++ = *at++;
	if (at == first || at - first > 3 || *first == '0')
		return at;
	for (; (skip = group_separator(at, end, mark)); at += skip + 3)
		*to = mempcpy(*to, at + skip, 3);
	return at;
}

static bool parse_with_mark(const struct cell *cell, char mark, double *value)
{
	const char *end = cell->text + cell->length;
	const char *at = cell->text;
	char plain[LONGEST_NUMBER + 1];
	char *to = plain;
	char *stop;

	if (cell->length > LONGEST_NUMBER)
		return false;
	while (at < end && *at == ' ')
		at++;
	while (at < end && end[-1] == ' ')
		end--;
	if (starts_with(at, end, UNICODE_MINUS)) {
		at += strlen(UNICODE_MINUS);
		*to++ = '-';
	} else if (at < end && (*at == '-' || *at == '+')) {
		*to++ = *at++;
	}
	for (at = copy_whole_part(at, end, mark, &to); at < end; at++) {
		if (*at != mark && !isdigit((unsigned char)*at) && !strchr("eE+-", *at))
			return false;
		*to++ = *at == mark ? '.' : *at;
	}
	*to = '\0';
	*value = strtod(plain, &stop);
	return stop == to && stop > plain;
}

static const struct word {
	const char *text;
	enum number_kind kind;
	double value;
} words[] = {
	{ "", NUMBER_MISSING, NAN },	       { "?", NUMBER_MISSING, NAN },
	{ "-", NUMBER_MISSING, NAN },	       { "NA", NUMBER_MISSING, NAN },
	{ "N/A", NUMBER_MISSING, NAN },	       { "<NA>", NUMBER_MISSING, NAN },
	{ "NaN", NUMBER_MISSING, NAN },	       { "-NaN", NUMBER_MISSING, NAN },
	{ "null", NUMBER_MISSING, NAN },       { "None", NUMBER_MISSING, NAN },
	{ "#N/A", NUMBER_MISSING, NAN },       { "#NUM!", NUMBER_MISSING, NAN },
	{ "#DIV/0!", NUMBER_INFINITE, NAN },   { "Inf", NUMBER_INFINITE, NAN },
	{ "+Inf", NUMBER_INFINITE, NAN },      { "-Inf", NUMBER_INFINITE, NAN },
	{ "Infinity", NUMBER_INFINITE, NAN },  { "+Infinity", NUMBER_INFINITE, NAN },
	{ "-Infinity", NUMBER_INFINITE, NAN }, { "true", NUMBER_PLAIN, 1 },
	{ "false", NUMBER_PLAIN, 0 },
};

static enum number_kind parse_word(const struct cell *cell, double *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (cell_is(cell, words[i].text)) {
			*value = words[i].value;
			return words[i].kind;
		}
	}
	*value = NAN;
	return NUMBER_TEXT;
}

enum number_kind number_parse(const struct cell *cell, struct number_style style, double *value)
{
	bool read = parse_with_mark(cell, style.mark, value);
	double other;

	if (!style.certain && parse_with_mark(cell, style.mark == '.' ? ',' : '.', &other)) {
		/* Among commas, a point is a decimal point until a number shows otherwise. */
		bool usual = style.mark == '.' && !memchr(cell->text, ',', cell->length);

		if (read && other != *value && !usual) {
			*value = NAN;
			return NUMBER_AMBIGUOUS;
		}
		if (!read)
			*value = other;
		read = true;
	}
	if (!read)
		return parse_word(cell, value);
	if (isfinite(*value))
		return NUMBER_PLAIN;
	*value = NAN;
	return NUMBER_INFINITE;
}

char number_mark_shown(const struct cell *cell)
{
	size_t points = 0;
	size_t commas = 0;
	double value;
	bool point;

	for (size_t i = 0; i < cell->length; i++) {
		points += cell->text[i] == '.';
		commas += cell->text[i] == ',';
	}
	/* 192.168.100.200 is an address, and no sign of points between thousands. */
	if (!commas && (points == 0 || points == 3))
		return 0;
	point = parse_with_mark(cell, '.', &value);
	if (point == parse_with_mark(cell, ',', &value))
		return 0;
	return point ? '.' : ',';
}
