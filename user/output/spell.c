#include "output/spell.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"

#define EIGHT_DIGITS 100000000
#define ASCII_ZEROES 0x3030303030303030
#define SECONDS_PER_DAY 86400
#define LAST_TIME_US 253402300799999999 /* the end of the year 9999 */

/* The 8 digits of `value`, one a byte with the first lowest, by halving all lanes at once. */
static inline uint64_t digits_of(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

static inline char *put_digits(char *out, uint64_t digits, unsigned int count)
{
	uint64_t text = htole64((digits | ASCII_ZEROES) >> 8 * (8 - count));

	memcpy(out, &text, sizeof(text));
	return out + count;
}

static inline char *put_short(char *out, uint32_t value)
{
	uint64_t digits = digits_of(value);

	return put_digits(out, digits, 8 - __builtin_ctzll(digits | 1ULL << 56) / 8);
}

static char *put_long(char *out, uint64_t value)
{
	out = spell_unsigned(out, value / EIGHT_DIGITS);
	return put_digits(out, digits_of(value % EIGHT_DIGITS), 8);
}

static inline char *put_unsigned(char *out, uint64_t value)
{
	return value < EIGHT_DIGITS ? put_short(out, value) : put_long(out, value);
}

static inline char *put_signed(char *out, int64_t value)
{
	*out = '-';
	return put_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *spell_unsigned(char *out, uint64_t value)
{
	return put_unsigned(out, value);
}

char *spell_signed(char *out, int64_t value)
{
	return put_signed(out, value);
}

char *spell_list(char *out, const int64_t *values, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++) {
		out = put_signed(out, values[i]);
		*out++ = ',';
	}
	return out;
}

char *spell_real(char *out, double value)
{
	int length = snprintf(out, SPELL_ROOM, "%.15g", value);

	if (strtod(out, NULL) != value)
		length = snprintf(out, SPELL_ROOM, "%.17g", value);
	return out + length;
}

char *spell_share(char *out, double value)
{
	uint32_t millionths = lrint(value * 1e6);

	*out++ = '0' + millionths / 1000000;
	if (millionths % 1000000 == 0)
		return out;
	*out++ = '.';
	out = put_digits(out, digits_of(millionths), 6);
	while (out[-1] == '0')
		out--;
	return out;
}

static char *put_field(char *out, uint32_t value, unsigned int width, char next)
{
	out = put_digits(out, digits_of(value), width);
	*out = next;
	return out + 1;
}

static char *put_date(char *out, uint64_t day)
{
	/* Neighbouring rows are nearly always of one day. */
	static __thread char date[sizeof("2000-01-01T")];
	static __thread uint64_t date_day;

	if (!date[0] || day != date_day) {
		time_t midnight = day * SECONDS_PER_DAY;
		struct tm parts;

		strftime(date, sizeof(date), "%FT", gmtime_r(&midnight, &parts));
		date_day = day;
	}
	return mempcpy(out, date, sizeof(date) - 1);
}

char *spell_time(char *out, uint64_t unix_us)
{
	uint64_t us = unix_us < LAST_TIME_US ? unix_us : LAST_TIME_US;
	uint32_t second = us / US_PER_SECOND % SECONDS_PER_DAY;

	out = put_date(out, us / US_PER_SECOND / SECONDS_PER_DAY);
	out = put_field(out, second / 3600, 2, ':');
	out = put_field(out, second / 60 % 60, 2, ':');
	out = put_field(out, second % 60, 2, '.');
	return put_field(out, us % US_PER_SECOND, 6, 'Z');
}

static char *put_ipv4(char *out, const uint8_t *bytes)
{
	for (int i = 0; i < 4; i++) {
		out = put_short(out, bytes[i]);
		*out++ = '.';
	}
	return out - 1;
}

static char *put_group(char *out, unsigned int group)
{
	for (int shift = (31 - __builtin_clz(group | 1)) & ~3; shift >= 0; shift -= 4)
		*out++ = "0123456789abcdef"[group >> shift & 15];
	return out;
}

/* inet_ntop() gives the same text through sprintf(), at ten times the cost. */
static char *put_ipv6(char *out, const uint8_t *bytes)
{
	int gap = -1, gap_length = 1;
	unsigned int group[8];

	for (int i = 0, run = 0; i < 8; i++) {
		group[i] = bytes[2 * i] << 8 | bytes[2 * i + 1];
		run = group[i] ? 0 : run + 1;
		if (run > gap_length) {
			gap = i + 1 - run;
			gap_length = run;
		}
	}
	if (gap == 0 && gap_length == 5 && group[5] == 0xffff)
		return put_ipv4(stpcpy(out, "::ffff:"), bytes + 12);
	for (int i = 0; i < 8; i++) {
		if (i || gap == 0)
			*out++ = ':';
		if (i != gap) {
			out = put_group(out, group[i]);
			continue;
		}
		i += gap_length - 1;
		if (i == 7)
			*out++ = ':';
	}
	return out;
}

char *spell_address(char *out, const uint8_t *bytes, int ip_version)
{
	return ip_version == 4 ? put_ipv4(out, bytes) : put_ipv6(out, bytes);
}

struct unit {
	const char *name;
	double per_next; /* 0 for the last */
};

/* Three figures in the largest unit that fits; whole numbers in the smallest. */
static char *put_scaled(char *out, double value, const struct unit *units)
{
	const struct unit *unit = units;
	unsigned int places, scale;
	uint64_t scaled;

	if (value < 0)
		*out++ = '-';
	for (value = fabs(value); unit->per_next && value >= unit->per_next - 0.5; unit++)
		value /= unit->per_next;
	places = unit == units || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	scale = places == 2 ? 100 : places == 1 ? 10 : 1;
	scaled = llrint(fmin(value * scale, 1e18));
	out = put_unsigned(out, scaled / scale);
	*out = '.';
	if (places)
		out = put_digits(out + 1, digits_of(scaled % scale), places);
	*out++ = ' ';
	return stpcpy(out, unit->name);
}

char *spell_bytes(char *out, double bytes)
{
	static const struct unit units[] = { { "B", 1000 },  { "kB", 1000 }, { "MB", 1000 },
					     { "GB", 1000 }, { "TB", 1000 }, { "PB" } };

	return put_scaled(out, bytes, units);
}

char *spell_duration(char *out, double us)
{
	static const struct unit units[] = { { "us", 1000 }, { "ms", 1000 }, { "s", 60 },
					     { "min", 60 },  { "h", 24 },    { "d" } };

	return put_scaled(out, us, units);
}
