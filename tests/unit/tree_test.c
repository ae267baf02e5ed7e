/* C4.5, the forest and AdaBoost on cases that are small enough to work out on paper. */
#include "tests/support/test.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/rng.h"
#include "learn/saved.h"
#include "learn/tree_file.h"

static struct dataset data;
static const struct learner_shape shape = { &data.features, &data.classes };

static int start(void **state)
{
	names_add(&data.features, "x");
	names_add(&data.classes, "a");
	names_add(&data.classes, "b");
	return 0;
}

static int finish(void **state)
{
	dataset_free(&data);
	return 0;
}

static void add_rows(int count, double x, int32_t label)
{
	while (count--)
		*dataset_add_row(&data, label, -1) = x;
}

/* With the paper's settings, and then a NULL-terminated list of others. */
static void *train(const struct learner *learner, ...)
{
	struct learner_setup setup = learner_defaults(learner, true, 1);
	va_list params;

	va_start(params, learner);
	for (const char *param; (param = va_arg(params, const char *));)
		assert_int_equal(learner_set(&setup, param), 0);
	va_end(params);
	return learner->train(&data, &setup);
}

static float probability_of_a(const struct learner *learner, const void *trained, double x)
{
	float probabilities[2];

	learner->predict(trained, &x, 1, probabilities);
	return probabilities[0];
}

static void the_threshold_is_a_training_value_that_goes_left(void **state)
{
	struct tree *tree;

	add_rows(5, 10, 0);
	add_rows(5, 20, 1);
	tree = train(&c45_learner, NULL);
	assert_int_equal(tree->count, 3);
	assert_true(tree->node[0].threshold == 10);
	assert_true(probability_of_a(&c45_learner, tree, 10) == 1);
	assert_true(probability_of_a(&c45_learner, tree, 10.001) == 0);
	tree_free(tree);
}

static void neighbouring_doubles_are_told_apart(void **state)
{
	struct tree *tree;

	add_rows(5, -0.1, 0);
	add_rows(5, nextafter(-0.1, 0), 1);
	tree = train(&c45_learner, NULL);
	assert_true(tree->node[0].threshold == -0.1);
	tree_free(tree);
}

/*
 * Leaves of 6 a + 4 b and 4 a + 5 b promise 5.56 + 5.49 errors, and one leaf 10.95. With one b more
 * on the right it is 5.56 + 5.56 against 11.98.
 */
static void pruning_keeps_a_split_only_if_it_promises_fewer_errors(void **state)
{
	struct tree *tree;

	add_rows(6, 1, 0);
	add_rows(4, 1, 1);
	add_rows(4, 2, 0);
	add_rows(5, 2, 1);
	tree = train(&c45_learner, NULL);
	assert_int_equal(tree->count, 1);
	tree_free(tree);
	tree = train(&c45_learner, "confidence=0", NULL);
	assert_int_equal(tree->count, 3);
	tree_free(tree);
	add_rows(1, 2, 1);
	tree = train(&c45_learner, NULL);
	assert_int_equal(tree->count, 3);
	tree_free(tree);
}

/* The 4 rows without a value go 3/4 left: the leaves hold 9 a + 3 b, and 3 b + 1 b. */
static void a_missing_value_follows_both_branches_by_weight(void **state)
{
	struct learner_answer answer;
	struct tree *tree;

	add_rows(9, 1, 0);
	add_rows(3, 2, 1);
	add_rows(4, NAN, 1);
	tree = train(&c45_learner, NULL);
	assert_float_equal(probability_of_a(&c45_learner, tree, 1), 9.0 / 12, 1e-6);
	assert_float_equal(probability_of_a(&c45_learner, tree, 2), 0, 1e-6);
	c45_learner.answer(tree, &(double){ NAN }, 1, &answer);
	assert_int_equal(answer.class_id, 0);
	assert_float_equal(answer.confidence, 9.0 / 16, 1e-6);
	tree_free(tree);
}

static void smoothing_makes_a_small_leaf_less_sure(void **state)
{
	struct tree *tree;

	add_rows(4, 1, 0);
	add_rows(49, 2, 1);
	tree = train(&c45_learner, "smoothing=1", NULL);
	assert_float_equal(probability_of_a(&c45_learner, tree, 1), 4.5 / 5, 1e-6);
	assert_float_equal(probability_of_a(&c45_learner, tree, 2), 0.5 / 50, 1e-6);
	tree_free(tree);
}

static void a_side_needs_a_tenth_of_the_rows_per_class(void **state)
{
	struct tree *tree;

	add_rows(4, 1, 0);
	add_rows(76, 2, 1);
	tree = train(&c45_learner, NULL);
	assert_int_equal(tree->count, 3);
	tree_free(tree);
	add_rows(1, 2, 1);
	tree = train(&c45_learner, NULL);
	assert_int_equal(tree->count, 1);
	tree_free(tree);
}

/* Halves take the path that computes logarithms, and whole rows the one that looks them up. */
static void two_half_rows_count_as_one(void **state)
{
	struct rng rng = rng_seed(3, 0);
	struct tree *whole, *halved;
	size_t rows = 600;

	for (size_t row = 0; row < rows; row++) {
		int x = rng_below(&rng, 200);

		add_rows(1, x, (x / 25 + (rng_below(&rng, 8) == 0)) % 2);
	}
	whole = train(&c45_learner, NULL);
	for (size_t row = 0; row < rows; row++) {
		add_rows(1, data.values[row], data.label[row]);
		data.weight[row] = data.weight[rows + row] = 0.5;
	}
	halved = train(&c45_learner, NULL);
	assert_true(whole->count >= 15);
	assert_int_equal(halved->count, whole->count);
	assert_memory_equal(halved->node, whole->node, whole->count * sizeof(*whole->node));
	tree_free(whole);
	tree_free(halved);
}

/*
 * The first stump cuts off the 7 rows and errs on the 4, at odds of 16 to 4. Those then weigh half,
 * so the second cuts them off and errs on the 7, which weigh 7/32.
 */
static void boosting_votes_by_the_logarithm_of_each_members_odds(void **state)
{
	double first = log(16.0 / 4), second = log(25.0 / 7);
	void *boost;

	add_rows(7, 3, 0);
	add_rows(9, 2, 1);
	add_rows(4, 1, 0);
	boost = train(&adaboost_c45_learner, "rounds=2", "max-depth=1", "confidence=0", NULL);
	assert_float_equal(probability_of_a(&adaboost_c45_learner, boost, 1),
			   second / (first + second), 1e-6);
	assert_float_equal(probability_of_a(&adaboost_c45_learner, boost, 2), 0, 1e-6);
	assert_float_equal(probability_of_a(&adaboost_c45_learner, boost, 3),
			   first / (first + second), 1e-6);
	adaboost_c45_learner.free(boost);
}

/* A bootstrap of 50 rows misses a given one with probability (49/50)^50 = 0.364. */
static void a_lone_row_wins_the_trees_whose_sample_holds_it(void **state)
{
	void *forest;

	add_rows(49, 10, 0);
	add_rows(1, 20, 1);
	forest = train(&forest_learner, "trees=2000", NULL);
	assert_float_equal(probability_of_a(&forest_learner, forest, 16), 0.364, 0.03);
	assert_true(probability_of_a(&forest_learner, forest, 15) == 1);
	forest_learner.free(forest);
}

static void a_forest_draws_rows_in_proportion_to_their_weight(void **state)
{
	void *forest;

	add_rows(50, 1, 0);
	add_rows(50, 1, 1);
	for (size_t row = 0; row < 50; row++)
		data.weight[row] = 3;
	forest = train(&forest_learner, NULL);
	assert_float_equal(probability_of_a(&forest_learner, forest, 1), 0.75, 0.02);
	forest_learner.free(forest);
}

/* A tree of `splits` tests in a chain, with the list of tests turned by `turn` places. */
static struct tree *load_chain(size_t splits, size_t turn)
{
	size_t nodes = 2 * splits + 1;
	int32_t *tests = mem_alloc(nodes, sizeof(*tests)),
		*zeroes = mem_alloc(nodes, sizeof(*zeroes));
	json_t *saved = json_pack("{sisi}", "nodes", (int)nodes, "smoothing", 0);
	struct tree *tree;

	for (size_t i = splits; i < nodes; i++)
		tests[(i + turn) % nodes] = -1;
	saved_put_ints(saved, "tests", tests, nodes);
	saved_put_ints(saved, "thresholds", zeroes, splits);
	saved_put_ints(saved, "classes", zeroes, splits + 1);
	for (size_t i = 0; i < nodes; i++)
		tests[i] = 1;
	saved_put_ints(saved, "weights", tests, splits + 1);
	tree = tree_file_load(saved, &shape);
	json_decref(saved);
	free(tests);
	free(zeroes);
	return tree;
}

static void a_saved_tree_that_is_too_deep_or_no_tree_is_refused(void **state)
{
	struct tree *deepest = load_chain(TREE_MAX_DEPTH, 0);

	assert_int_equal(tree_depth(deepest), TREE_MAX_DEPTH);
	tree_free(deepest);
	assert_null(load_chain(TREE_MAX_DEPTH + 1, 0));
	assert_string_equal(err_text(), "a tree is deeper than the limit of 500");
	for (size_t turn = 1; turn < 7; turn++)
		assert_null(load_chain(3, turn));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_threshold_is_a_training_value_that_goes_left),
		TEST(neighbouring_doubles_are_told_apart),
		TEST(pruning_keeps_a_split_only_if_it_promises_fewer_errors),
		TEST(a_missing_value_follows_both_branches_by_weight),
		TEST(smoothing_makes_a_small_leaf_less_sure),
		TEST(a_side_needs_a_tenth_of_the_rows_per_class),
		TEST(two_half_rows_count_as_one),
		TEST(boosting_votes_by_the_logarithm_of_each_members_odds),
		TEST(a_lone_row_wins_the_trees_whose_sample_holds_it),
		TEST(a_forest_draws_rows_in_proportion_to_their_weight),
		TEST(a_saved_tree_that_is_too_deep_or_no_tree_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
