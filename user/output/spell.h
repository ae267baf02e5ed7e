/*
 * Numbers, times and addresses as text, many times faster than printf() and in any locale. Each
 * function writes at `out`, may scribble on SPELL_ROOM bytes, and returns the end, with no NUL.
 */
#pragma once

#include <stdint.h>

#define SPELL_ROOM 64

char *spell_unsigned(char *out, uint64_t value);
char *spell_signed(char *out, int64_t value);
/* Each value followed by a comma. Needs SPELL_ROOM for each. */
char *spell_list(char *out, const int64_t *values, uint64_t count);
/* Enough digits to read back the same double. */
char *spell_real(char *out, double value);
/* 0 to 1, to six places at most. */
char *spell_share(char *out, double value);
/* RFC 3339 in UTC, to the microsecond. Times past the year 9999 stop there. */
char *spell_time(char *out, uint64_t unix_us);
/* IPv6 as RFC 5952 has it. */
char *spell_address(char *out, const uint8_t *bytes, int ip_version);

/* For people: "1.50 kB", "20.3 ms". */
char *spell_bytes(char *out, double bytes);
char *spell_duration(char *out, double us);
