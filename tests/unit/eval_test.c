#include "tests/support/test.h"

#include <math.h>

#include "base/mem.h"
#include "eval/trial.h"
#include "eval/twins.h"

static struct dataset data;

/* 100 rows numbered by their one feature: 80 of class a, then 20 of b, in 5 groups by turns. */
static int start(void **state)
{
	names_add(&data.features, "x");
	names_add(&data.classes, "a");
	names_add(&data.classes, "b");
	for (char name[] = "0"; *name < '5'; ++*name)
		names_add(&data.groups, name);
	for (int row = 0; row < 100; row++)
		*dataset_add_row(&data, row >= 80, row % 5) = row;
	return 0;
}

static int finish(void **state)
{
	dataset_free(&data);
	return 0;
}

static void each_fold_gets_its_share_of_each_class(void **state)
{
	int rows[10][2] = { 0 };
	struct folds folds;

	assert_int_equal(folds_make(&folds, &data, 10, false, 1), 0);
	for (size_t row = 0; row < data.rows; row++)
		rows[folds.of_row[row]][data.label[row]]++;
	for (int fold = 0; fold < 10; fold++) {
		assert_int_equal(rows[fold][0], 8);
		assert_int_equal(rows[fold][1], 2);
	}
	folds_free(&folds);
}

static void a_group_stays_whole_and_no_fold_is_empty(void **state)
{
	unsigned int used = 0;
	struct folds folds;

	assert_int_equal(folds_make(&folds, &data, 10, true, 1), 0);
	assert_int_equal(folds.count, 5);
	for (size_t row = 0; row < data.rows; row++) {
		assert_int_equal(folds.of_row[row], folds.of_row[row % 5]);
		used |= 1 << folds.of_row[row];
	}
	assert_int_equal(used, 0x1f);
	folds_free(&folds);
}

static void a_sample_caps_large_classes_and_keeps_small_ones(void **state)
{
	size_t count;
	uint32_t *rows = folds_sample(&data, 30, 1, &count);

	assert_int_equal(count, 50);
	assert_in_range(rows[29], 30, 79);
	assert_int_equal(rows[30], 80);
	free(rows);
}

static void twins_are_counted_only_across_folds(void **state)
{
	struct folds folds;

	assert_int_equal(folds_make(&folds, &data, 5, true, 1), 0);
	data.values[15] = data.values[10];
	assert_int_equal(twins_across_folds(&data, &folds), 0);
	data.values[1] = -0.0;
	data.values[2] = data.values[3] = data.values[8] = NAN;
	assert_int_equal(twins_across_folds(&data, &folds), 5);
	folds_free(&folds);
}

static void add_answers(struct score *score, int count, int32_t truth, int32_t answer)
{
	while (count--)
		score_add(score, truth, &(struct model_answer){ answer });
}

static void measures_follow_from_the_confusion_matrix(void **state)
{
	struct score score;

	names_add(&data.classes, "no rows");
	score_init(&score, &data.classes);
	add_answers(&score, 6, 0, 0);
	add_answers(&score, 2, 0, 1);
	add_answers(&score, 2, 0, MODEL_UNKNOWN);
	add_answers(&score, 1, 1, 0);
	add_answers(&score, 4, 1, 1);
	assert_float_equal(score_accuracy(&score), 10.0 / 15, 1e-6);
	assert_float_equal(score_coverage(&score), 13.0 / 15, 1e-6);
	assert_float_equal(score_answered_accuracy(&score), 10.0 / 13, 1e-6);
	assert_float_equal(score_of_class(&score, 0).precision, 6.0 / 7, 1e-6);
	assert_float_equal(score_of_class(&score, 0).recall, 6.0 / 10, 1e-6);
	assert_float_equal(score_macro(&score).f1, (12.0 / 17 + 8.0 / 11) / 2, 1e-6);
	score_free(&score);
}

static void a_class_named_unknown_is_no_answer_but_can_be_right(void **state)
{
	int32_t unknown = names_add(&data.classes, "unknown");
	struct score score;

	score_init(&score, &data.classes);
	add_answers(&score, 1, unknown, unknown);
	add_answers(&score, 1, unknown, MODEL_UNKNOWN);
	add_answers(&score, 1, 0, unknown);
	add_answers(&score, 1, 0, 0);
	assert_float_equal(score_accuracy(&score), 0.75, 1e-6);
	assert_float_equal(score_coverage(&score), 0.25, 1e-6);
	assert_float_equal(score_answered_accuracy(&score), 1, 1e-6);
	score_free(&score);
}

static int count_rows(const struct recipe *recipe, const struct dataset *seen, uint32_t *chosen,
		      size_t *count)
{
	__atomic_add_fetch((size_t *)recipe->select_settings, seen->rows, __ATOMIC_RELAXED);
	chosen[0] = 0;
	*count = 1;
	return 0;
}

static void selection_sees_only_the_training_folds(void **state)
{
	size_t seen = 0;
	const struct recipe recipe = { learner_defaults(&c45_learner, false, 1),
				       .select = count_rows, .select_settings = &seen };
	struct folds folds;
	struct score score;

	assert_int_equal(folds_make(&folds, &data, 4, false, 1), 0);
	assert_int_equal(trial_cross(&recipe, &(struct input_data){ data }, &folds, &score), 0);
	assert_int_equal(seen, 4 * 75);
	assert_int_equal(score.rows, 100);
	score_free(&score);
	folds_free(&folds);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_fold_gets_its_share_of_each_class),
		TEST(a_group_stays_whole_and_no_fold_is_empty),
		TEST(a_sample_caps_large_classes_and_keeps_small_ones),
		TEST(twins_are_counted_only_across_folds),
		TEST(measures_follow_from_the_confusion_matrix),
		TEST(a_class_named_unknown_is_no_answer_but_can_be_right),
		TEST(selection_sees_only_the_training_folds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
