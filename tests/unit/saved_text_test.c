#include "tests/support/test.h"

#include <string.h>

#include "base/mem.h"
#include "learn/saved_text.h"

/* Long strings as values, as a key, in a list and with escapes, among short ones like them. */
static char *sample(void)
{
	return mem_printf(
		"{\"a\\\\\": \"%0300d\", \"%0300d\": [\"\", \"%0300d\", {\"\\\":\":\"%0400d\"}], "
		"\"b\": \"\\n%0300d\", \"c\": \"\", \"d\": {\"e\": \"%0256d\"}}",
		1, 2, 3, 4, 5, 6);
}

static void check_against_jansson(const char *text, size_t size)
{
	json_error_t their_error, our_error;
	json_t *theirs = json_loadb(text, size, JSON_REJECT_DUPLICATES, &their_error);
	json_t *ours = saved_text_parse(text, size, &our_error);

	if (theirs) {
		assert_true(json_equal(ours, theirs));
	} else {
		assert_null(ours);
		assert_int_equal(our_error.position, their_error.position);
	}
	json_decref(theirs);
	json_decref(ours);
}

static void a_text_cut_anywhere_parses_as_in_jansson(void **state)
{
	char *text = sample();
	json_t *whole = json_loads(text, 0, NULL);

	assert_non_null(whole);
	for (size_t size = 0; size <= strlen(text); size++)
		check_against_jansson(text, size);
	json_decref(whole);
	free(text);
}

static void a_text_damaged_anywhere_parses_as_in_jansson(void **state)
{
	char *text = sample();
	size_t size = strlen(text);

	for (size_t at = 0; at < size; at++) {
		char kept = text[at];

		for (const char *damage = "\"\\:\n\xff"; *damage; damage++) {
			text[at] = *damage;
			check_against_jansson(text, size);
		}
		text[at] = kept;
	}
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_text_cut_anywhere_parses_as_in_jansson),
		cmocka_unit_test(a_text_damaged_anywhere_parses_as_in_jansson),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
