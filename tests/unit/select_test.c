/* Evaluators against merits worked out by hand, and searches on landscapes with known peaks. */
#include "tests/support/test.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "select/search.h"
#include "tests/support/rows.h"

/* The class is two bits. The features are its high bit, that again, its low bit, and noise. */
static struct dataset make_bits(void)
{
	struct dataset data = rows_make(4, 4, 0, NULL);

	for (int row = 0; row < 200; row++) {
		double *values = dataset_add_row(&data, row & 3, -1);

		values[0] = values[1] = row >> 1 & 1;
		values[2] = row & 1;
		values[3] = row >> 2 & 1;
	}
	return data;
}

/* Rates a subset by itself, and from each of its neighbours. */
static void check_merit(const struct evaluator *evaluator, const char *subset, double expected)
{
	const struct evaluator_settings settings = { learner_defaults(&c45_learner, true, 1), 5 };
	struct dataset data = make_bits();
	void *state = evaluator->open(&data, &settings);

	for (int32_t flip = SUBSET_NO_FLIP; flip < 4; flip++) {
		char *base = mem_string(subset);
		double merit;

		subset_flip(base, flip);
		assert_int_equal(evaluator->rate(state, base, &flip, 1, &merit), 0);
		assert_near(merit, expected, 1e-9);
		free(base);
	}
	evaluator->close(state);
	dataset_free(&data);
}

static void cfs_rewards_relevance_and_charges_for_redundancy(void **state)
{
	/* A bit's symmetrical uncertainty with the class is 2 * 1 / (1 + 2). */
	check_merit(&cfs_evaluator, "1000", 2 / 3.0);
	check_merit(&cfs_evaluator, "1100", 4 / 3.0 / sqrt(2 + 2));
	check_merit(&cfs_evaluator, "1010", 4 / 3.0 / sqrt(2));
	check_merit(&cfs_evaluator, "1111", 2 / sqrt(4 + 2));
	check_merit(&cfs_evaluator, "0001", 0);
}

static void consistency_is_the_share_of_rows_in_their_patterns_majority(void **state)
{
	check_merit(&consistency_evaluator, "0001", 0.25);
	check_merit(&consistency_evaluator, "1101", 0.5);
	check_merit(&consistency_evaluator, "0110", 1);
}

static void the_wrapper_gives_cross_validated_accuracy(void **state)
{
	check_merit(&wrapper_evaluator, "1100", 0.5);
	check_merit(&wrapper_evaluator, "1010", 1);
}

static int rate_landscape(void *merit_of, const char *base, const int32_t *flips, size_t count,
			  double *merits)
{
	char *subset = mem_string(base);

	for (size_t i = 0; i < count; i++) {
		subset_flip(subset, flips[i]);
		assert_true(subset_size(subset) > 0);
		merits[i] = ((double (*)(const char *))merit_of)(subset);
		subset_flip(subset, flips[i]);
	}
	free(subset);
	return 0;
}

static void check_search(double (*merit_of)(const char *), enum search_kind kind, bool backward,
			 const char *expected)
{
	static const struct evaluator landscape = { .rate = rate_landscape };
	struct search_settings settings = SEARCH_DEFAULTS;
	struct search search = { &settings, &landscape, merit_of, strlen(expected) };

	settings.kind = kind;
	settings.backward = backward;
	assert_int_equal(search_run(&search), 0);
	assert_string_equal(search.best, expected);
	assert_near(search.merit, merit_of(expected), 0);
	free(search.best);
}

/* Feature 0 is good by itself. Features 2 and 3 are better, but only together. */
static double hidden_pair(const char *subset)
{
	bool pair = subset[2] == SUBSET_IN && subset[3] == SUBSET_IN;

	return 0.1 + 0.3 * (subset[0] == SUBSET_IN) + 0.5 * pair - 0.01 * subset_size(subset);
}

static void best_first_crosses_a_dip_at_which_greedy_stops(void **state)
{
	check_search(hidden_pair, SEARCH_GREEDY, false, "10000");
	check_search(hidden_pair, SEARCH_BEST_FIRST, false, "10110");
	check_search(hidden_pair, SEARCH_GREEDY, true, "10110");
	check_search(hidden_pair, SEARCH_BEST_FIRST, true, "10110");
	check_search(hidden_pair, SEARCH_GENETIC, false, "1011000000000000");
}

static double needs_the_last(const char *subset)
{
	return subset[strlen(subset) - 1] == SUBSET_IN;
}

static void every_search_prefers_the_smallest_of_equals_and_never_the_empty_set(void **state)
{
	for (enum search_kind kind = 0; search_names[kind]; kind++) {
		for (int backward = 0; backward < 2; backward++) {
			check_search(needs_the_last, kind, backward, "0000001");
			check_search(needs_the_last, kind, backward, "1");
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cfs_rewards_relevance_and_charges_for_redundancy),
		cmocka_unit_test(consistency_is_the_share_of_rows_in_their_patterns_majority),
		cmocka_unit_test(the_wrapper_gives_cross_validated_accuracy),
		cmocka_unit_test(best_first_crosses_a_dip_at_which_greedy_stops),
		cmocka_unit_test(
			every_search_prefers_the_smallest_of_equals_and_never_the_empty_set),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
