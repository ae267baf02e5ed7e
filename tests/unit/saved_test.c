#include "tests/support/test.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "learn/saved.h"

/* Through text, as in a file. Releases `object`. */
static json_t *reread(json_t *object)
{
	char *text = json_dumps(object, 0);

	json_decref(object);
	object = json_loads(text, 0, NULL);
	free(text);
	return object;
}

static void numbers_come_back_bit_for_bit_in_short_and_long_arrays(void **state)
{
	static const double samples[] = { 0,	      -0.0,    1,      -1,	14,
					  -15,	      0.1,     0.1F,   1e-320,	DBL_MAX,
					  0x1p53 - 1, -0x1p53, 0x1p63, INFINITY };
	static const size_t counts[] = { 0, ARRAY_SIZE(samples) - 1, ARRAY_SIZE(samples), 1000 };
	double values[1000];

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		values[i] = samples[i % ARRAY_SIZE(samples)];
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		json_t *object = json_object();
		double *back;

		saved_put_doubles(object, "v", values, counts[i]);
		object = reread(object);
		back = saved_get_doubles(object, "v", counts[i], -INFINITY, INFINITY);
		assert_non_null(back);
		assert_memory_equal(back, values, counts[i] * sizeof(*back));
		free(back);
		json_decref(object);
	}
}

/* 0, -1, 1 and 15 have the codes 2, 3, 4 and 32; 32 is the groups 0 (and more) and 1. */
static void packed_text_is_read_as_documented(void **state)
{
	json_t *object = json_pack("{ss}", "v", "CDEgB");
	int32_t *values = saved_get_ints(object, "v", 4, -1, 15);

	assert_non_null(values);
	assert_memory_equal(values, ((int32_t[]){ 0, -1, 1, 15 }), 4 * sizeof(*values));
	free(values);
	json_decref(object);
}

static void a_wrong_count_range_or_kind_is_refused(void **state)
{
	static const char *const members[] = {
		"[1]",
		"[1,2,3]",
		"[1,10]",
		"[1,-1]",
		"[1,1.5]",
		"[1,\"2\"]",
		"2",
		"\"C\"",
		"\"CCC\"",
		"\"Cg\"",
		"\"C!\"",
		"\"CAAA\"",
		"\"C______________B\"",
	};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		json_t *object =
			json_pack("{so}", "v", json_loads(members[i], JSON_DECODE_ANY, NULL));

		assert_non_null(object);
		assert_null(saved_get_ints(object, "v", 2, 0, 9));
		assert_string_equal(err_text(), "'v' does not hold 2 numbers from 0 to 9");
		assert_null(saved_get_doubles(object, "v", SIZE_MAX / 2, 0, 9));
		json_decref(object);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_come_back_bit_for_bit_in_short_and_long_arrays),
		cmocka_unit_test(packed_text_is_read_as_documented),
		cmocka_unit_test(a_wrong_count_range_or_kind_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
