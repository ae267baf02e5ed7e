#include "tests/support/test.h"

#include "base/err.h"
#include "base/names.h"
#include "base/text.h"

static void names_keep_their_first_number(void **state)
{
	struct names names = { 0 };

	assert_int_equal(names_find(&names, "dns"), -1);
	assert_int_equal(names_add(&names, "dns"), 0);
	assert_int_equal(names_add(&names, "tls"), 1);
	assert_int_equal(names_add(&names, "dns"), 0);
	assert_string_equal(names.name[1], "tls");
	names_free(&names);
}

static void a_refused_number_is_quoted_as_misuse(void **state)
{
	uint64_t value;

	assert_int_equal(text_parse_whole("0x10", 0, 99, &value), 0);
	assert_int_equal(value, 16);
	assert_int_equal(text_parse_whole("010", 0, 99, &value), 0);
	assert_int_equal(value, 10);
	assert_int_equal(text_parse_whole("-1", 0, 99, &value), -1);
	err_prefix("--folds");
	assert_string_equal(err_text(), "--folds: '-1' is not a whole number from 0 to 99");
	assert_true(err_is_misuse());
}

static void terminal_controls_are_replaced(void **state)
{
	char text[] = "a\033[2J\xc2\x9b\xc3\xa9";

	assert_string_equal(text_make_printable(text), "a?[2J??\xc3\xa9");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_keep_their_first_number),
		cmocka_unit_test(a_refused_number_is_quoted_as_misuse),
		cmocka_unit_test(terminal_controls_are_replaced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
