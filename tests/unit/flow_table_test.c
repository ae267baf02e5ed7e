#include "tests/support/test.h"

#include <string.h>

#include "meter/table.h"

#define KEYS 65536

/* Families of keys that all collide under a sum, an exclusive or, or a hash of some fields only. */
static struct flow_key colliding_key(int family, uint64_t n)
{
	struct flow_key key = { .protocol = 6, .ip_version = 6 };
	union flow_address *end = key.address;

	switch (family) {
	case 0:
		end[0].words[0] = end[1].words[0] = n;
		break;
	case 1:
		end[0].words[0] = n;
		end[1].words[0] = -n;
		break;
	case 2:
		key.port[0] = key.port[1] = n;
		break;
	case 3:
		end[0].words[0] = end[0].words[1] = n << 48;
		break;
	case 4:
		end[1].words[1] = n << 48;
		break;
	default:
		end[0].words[0] = key.port[0] = n;
	}
	return key;
}

/* Linear probing at half full moves a random key half a bucket on average (Knuth). */
static void keys_chosen_to_collide_spread_as_random_ones_do(void **state)
{
	for (int trial = 0; trial < 60; trial++) {
		struct hash_secret secret = hash_secret(trial);
		uint64_t moved = 0;
		struct table table;

		table_init(&table, KEYS);
		for (uint64_t n = 0; n < KEYS; n++) {
			struct flow_key key = colliding_key(trial % 6, n);

			table_add(&table, &key, hash_key(&secret, &key));
		}
		for (uint32_t at = 0; at <= table.mask; at++)
			if (table.buckets[at].number != TABLE_NONE)
				moved += (at - table.buckets[at].hash) & table.mask;
		assert_in_range(moved, 0, KEYS);
		table_free(&table);
	}
}

/* A poor hash makes long runs that wrap round the end of the buckets. */
static void a_removal_loses_no_other_key(void **state)
{
	enum {
		COUNT = 2000
	};
	struct rng rng = rng_seed(1, 0);
	uint32_t number[COUNT];
	struct table table;

	table_init(&table, COUNT);
	memset(number, 0xff, sizeof(number));
	for (int step = 0; step < 50000; step++) {
		uint32_t n = rng_below(&rng, COUNT), hash = n % 300 * 3 - 450;
		struct flow_key key = colliding_key(0, n);

		assert_int_equal(table_find(&table, &key, hash), number[n]);
		if (number[n] == TABLE_NONE) {
			number[n] = table_add(&table, &key, hash);
		} else {
			table_remove(&table, number[n]);
			number[n] = TABLE_NONE;
		}
	}
	table_free(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_chosen_to_collide_spread_as_random_ones_do),
		cmocka_unit_test(a_removal_loses_no_other_key),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
