#include "tests/support/test.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/rng.h"
#include "output/spell.h"

#define TRIALS 100000

static char text[SPELL_ROOM + 1];

static const char *ended(char *end)
{
	*end = '\0';
	return text;
}

static void whole_numbers_are_those_of_printf(void **state)
{
	struct rng rng = rng_seed(1, 0);
	char expected[32];

	for (int i = 0; i < TRIALS; i++) {
		int64_t value = i ? (int64_t)rng_next(&rng) >> i % 64 : INT64_MIN;

		sprintf(expected, "%" PRId64, value);
		assert_string_equal(ended(spell_signed(text, value)), expected);
		sprintf(expected, "%" PRIu64, (uint64_t)value);
		assert_string_equal(ended(spell_unsigned(text, value)), expected);
	}
}

static void addresses_are_those_of_inet_ntop(void **state)
{
	struct rng rng = rng_seed(2, 0);
	char expected[INET6_ADDRSTRLEN];
	uint16_t groups[8];

	for (int i = 0; i < TRIALS; i++) {
		for (int at = 0; at < 8; at++)
			groups[at] = htons(i >> at & 1 ? (rng_next(&rng) | 0xf000) % 65536 >>
								 rng_below(&rng, 16)
						       : 0);
		if (i % 3 == 0)
			groups[5] = 0xffff;
		assert_string_equal(ended(spell_address(text, (uint8_t *)groups, 4)),
				    inet_ntop(AF_INET, groups, expected, sizeof(expected)));
		/* glibc prints ::a.b.c.d, a form that RFC 4291 has withdrawn. */
		if (i % 64 || groups[5])
			assert_string_equal(
				ended(spell_address(text, (uint8_t *)groups, 6)),
				inet_ntop(AF_INET6, groups, expected, sizeof(expected)));
	}
}

static void times_are_those_of_strftime(void **state)
{
	struct rng rng = rng_seed(3, 0);
	char expected[64];
	struct tm parts;

	for (int i = 0; i < TRIALS; i++) {
		uint64_t us = rng_below(&rng, 1ULL << 57);
		time_t second = us / 1000000;
		size_t length =
			strftime(expected, sizeof(expected), "%FT%T", gmtime_r(&second, &parts));

		sprintf(expected + length, ".%06dZ", (int)(us % 1000000));
		assert_string_equal(ended(spell_time(text, us)), expected);
	}
	assert_string_equal(ended(spell_time(text, UINT64_MAX)), "9999-12-31T23:59:59.999999Z");
}

static void fractions_are_short_and_read_back(void **state)
{
	assert_string_equal(ended(spell_real(text, 0.1)), "0.1");
	assert_true(strtod(ended(spell_real(text, 1.0 / 3)), NULL) == 1.0 / 3);
	assert_string_equal(ended(spell_share(text, 0.95F)), "0.95");
	assert_string_equal(ended(spell_share(text, 0.000012)), "0.000012");
	assert_string_equal(ended(spell_share(text, 0.9999999)), "1");
}

static void units_keep_three_figures(void **state)
{
	assert_string_equal(ended(spell_bytes(text, 999)), "999 B");
	assert_string_equal(ended(spell_bytes(text, 999999)), "1.00 MB");
	assert_string_equal(ended(spell_duration(text, 20300)), "20.3 ms");
	assert_string_equal(ended(spell_duration(text, 90e6)), "1.50 min");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(whole_numbers_are_those_of_printf),
		cmocka_unit_test(addresses_are_those_of_inet_ntop),
		cmocka_unit_test(times_are_those_of_strftime),
		cmocka_unit_test(fractions_are_short_and_read_back),
		cmocka_unit_test(units_keep_three_figures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
