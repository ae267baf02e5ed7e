/* The discretiser and the Bayesian learners, against values worked out by hand or with SciPy. */
#include "tests/support/test.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "learn/bayes_cross.h"
#include "tests/support/rows.h"

/* One feature that counts from 1, and a class for each letter. */
static struct dataset make_sequence(const char *letters)
{
	struct dataset data = rows_make(1, 3, 0, NULL);

	for (size_t i = 0; letters[i]; i++)
		*dataset_add_row(&data, letters[i] - 'a', -1) = i + 1;
	return data;
}

static void add_copies(struct dataset *data, size_t count, int32_t label, const double *values)
{
	while (count--)
		memcpy(dataset_add_row(data, label, -1), values,
		       data->features.count * sizeof(*values));
}

/* Each feature is 0 in 60 of class 0's 80 rows, and in 20 of class 1's. Together they say more. */
static struct dataset make_dependent(void)
{
	struct dataset data = rows_make(2, 2, 0, NULL);

	add_copies(&data, 60, 0, (double[]){ 0, 0 });
	add_copies(&data, 20, 0, (double[]){ 1, 1 });
	add_copies(&data, 20, 1, (double[]){ 0, 1 });
	add_copies(&data, 20, 1, (double[]){ 1, 0 });
	add_copies(&data, 40, 1, (double[]){ 1, 1 });
	return data;
}

/* Frees `data`. */
static void check_cuts(struct dataset data, enum discretiser_places places, size_t count,
		       const double *expected)
{
	struct binned binned;

	discretiser_run(&binned, &data, places);
	assert_int_equal(binned.cuts->count, count);
	for (size_t i = 0; i < count; i++)
		assert_near(binned.cuts->at[i], expected[i], 0);
	for (size_t row = 0; row < data.rows; row++)
		assert_int_equal(binned.bin[row], cuts_bin(binned.cuts, data.values[row]));
	binned_free(&binned);
	dataset_free(&data);
}

/* The probability of class 0 for one row. */
static double first_class(const struct learner *learner, const struct dataset *data, bool paper,
			  const char *settings, const double *row)
{
	void *state = rows_train(learner, data, paper, settings);
	float probabilities[3];

	learner->predict(state, row, 1, probabilities);
	learner->free(state);
	return probabilities[0];
}

static double share(double one, double other)
{
	return one / (one + other);
}

static void cuts_fall_midway_between_classes(void **state)
{
	check_cuts(make_sequence("aaaaaaaabbbbbbbbcccccccc"), DISCRETISER_BETWEEN_ROWS, 2,
		   (double[]){ 8.5, 16.5 });
}

static void a_cut_must_save_more_than_it_costs_to_describe(void **state)
{
	/* The best cut saves 3.04 nats and costs 3.51. With one more `a`, 3.68 against 3.65. */
	check_cuts(make_sequence("aaababbb"), DISCRETISER_BETWEEN_ROWS, 0, NULL);
	check_cuts(make_sequence("aaaababbb"), DISCRETISER_BETWEEN_ROWS, 1, (double[]){ 4.5 });
}

static void repeated_values_make_a_cut_cheaper_if_only_values_count(void **state)
{
	/* The cut saves 3.85 nats. It costs 2.56, plus log 19 among rows or log 1 among values. */
	for (int values = 0; values < 2; values++) {
		struct dataset data = rows_make(1, 2, 0, NULL);

		for (int label = 0; label < 2; label++) {
			add_copies(&data, 8, label, (double[]){ label });
			add_copies(&data, 2, label, (double[]){ !label });
		}
		check_cuts(data, values ? DISCRETISER_BETWEEN_VALUES : DISCRETISER_BETWEEN_ROWS,
			   values, (double[]){ 0.5 });
	}
}

static void light_rows_save_too_little_for_a_cut(void **state)
{
	struct dataset data = make_sequence("aaaabbbb");

	for (size_t row = 0; row < data.rows; row++)
		data.weight[row] = 0.25;
	check_cuts(data, DISCRETISER_BETWEEN_ROWS, 0, NULL);
}

static void neighbouring_doubles_get_bins_of_their_own(void **state)
{
	struct dataset data = rows_make(1, 2, 0, NULL);
	double low = nextafter(1, 2);

	add_copies(&data, 9, 0, &low);
	add_copies(&data, 9, 1, (double[]){ nextafter(low, 2) });
	add_copies(&data, 3, 1, (double[]){ NAN });
	check_cuts(data, DISCRETISER_BETWEEN_ROWS, 1, &low);
}

static void nbd_multiplies_smoothed_frequencies(void **state)
{
	struct dataset data = make_sequence("aaaabbbbbb");

	assert_near(first_class(&nbd_learner, &data, true, "", (double[]){ 4.5 }),
		    share(5 / 12.0 * 5 / 6, 7 / 12.0 * 1 / 8), 1e-6);
	assert_near(first_class(&nbd_learner, &data, true, "", (double[]){ 4.6 }),
		    share(5 / 12.0 * 1 / 6, 7 / 12.0 * 7 / 8), 1e-6);
	assert_near(first_class(&nbd_learner, &data, true, "", (double[]){ NAN }), 5 / 12.0, 1e-6);
	data.weight[0] = 3.5;
	assert_near(first_class(&nbd_learner, &data, true, "", (double[]){ 0 }),
		    share(7.5 * 7.5 / 8.5, 7.0 * 1 / 8), 1e-6);
	dataset_free(&data);
}

/* The values are 2 apart, so the expected figures take scipy.stats.norm's mass within 1 of each. */
static void check_density(const struct learner *learner, const double *expected, double tolerance)
{
	static const double asked[] = { 3, 4.5, 6 };
	struct dataset data = rows_make(1, 2, 0, NULL), powers = rows_make(1, 2, 0, NULL);

	for (int value = 0; value <= 12; value += 2) {
		*dataset_add_row(&data, value > 4, -1) = value;
		*dataset_add_row(&powers, value > 4, -1) = expm1(value);
	}
	for (size_t i = 0; i < ARRAY_SIZE(asked); i++) {
		assert_near(first_class(learner, &data, true, "", &asked[i]), expected[i],
			    tolerance);
		assert_near(
			first_class(learner, &powers, true, "log=1", (double[]){ expm1(asked[i]) }),
			expected[i], tolerance);
	}
	assert_near(first_class(learner, &data, true, "", (double[]){ NAN }), 4 / 9.0, 1e-6);
	assert_near(first_class(learner, &data, true, "", (double[]){ 1e9 }), 4 / 9.0, 1e-4);
	dataset_free(&data);
	dataset_free(&powers);
}

static void nb_fits_a_gaussian_to_each_class(void **state)
{
	check_density(&nb_learner, (double[]){ 0.9635, 0.7158, 0.1468 }, 0.003);
}

static void nbk_puts_a_kernel_on_each_value(void **state)
{
	/* A kernel moves to the nearest quarter of its deviation. */
	check_density(&nbk_learner, (double[]){ 0.7640, 0.5879, 0.3628 }, 0.01);
}

static void bayesnet_conditions_a_feature_on_the_parent_that_k2_finds(void **state)
{
	struct dataset data = make_dependent();

	assert_near(first_class(&bayesnet_learner, &data, true, "", (double[]){ 0, 1 }), 0.5, 1e-6);
	assert_near(first_class(&bayesnet_learner, &data, true, "parents=2", (double[]){ 0, 1 }),
		    share(60.5 * 0.5 / 61, 20.5 * 20.5 / 21), 1e-6);
	assert_near(first_class(&bayesnet_learner, &data, true, "parents=2", (double[]){ NAN, 1 }),
		    20.5 / 81, 1e-6);
	dataset_free(&data);
}

static void k2_leaves_independent_features_apart(void **state)
{
	struct dataset data = rows_make(2, 2, 0, NULL);

	for (int label = 0; label < 2; label++) {
		add_copies(&data, 90, label, (double[]){ label, label });
		add_copies(&data, 30, label, (double[]){ label, !label });
		add_copies(&data, 30, label, (double[]){ !label, label });
		add_copies(&data, 10, label, (double[]){ !label, !label });
	}
	assert_near(first_class(&bayesnet_learner, &data, true, "parents=2", (double[]){ 0, 0 }),
		    share(120.5 * 120.5, 40.5 * 40.5), 1e-6);
	dataset_free(&data);
}

static void cross_validation_hides_each_row_from_its_own_tables(void **state)
{
	struct dataset data = make_sequence("aaaaaaaaaabbbbbbbbbbc");
	struct binned binned;

	data.weight[20] = 7;
	discretiser_run(&binned, &data, DISCRETISER_BETWEEN_ROWS);
	assert_int_equal(binned.cuts->count, 2);
	assert_near(bayes_cross_errors(&binned, 5, 1), 7, 0);
	binned_free(&binned);
	dataset_free(&data);
}

static void nbtree_splits_where_naive_bayes_errs_and_rows_suffice(void **state)
{
	struct dataset data = make_dependent();
	const double asked[] = { 0, 1 };

	assert_near(first_class(&nbtree_learner, &data, true, "", asked),
		    share(61 * 1 / 62.0, 21 * 21 / 22.0), 1e-6);
	assert_near(first_class(&nbtree_learner, &data, true, "min-cases=161", asked), 0.5, 1e-6);
	assert_near(first_class(&nbtree_learner, &data, true, "min-gain=0.9", asked), 0.5, 1e-6);
	dataset_free(&data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cuts_fall_midway_between_classes),
		cmocka_unit_test(a_cut_must_save_more_than_it_costs_to_describe),
		cmocka_unit_test(repeated_values_make_a_cut_cheaper_if_only_values_count),
		cmocka_unit_test(light_rows_save_too_little_for_a_cut),
		cmocka_unit_test(neighbouring_doubles_get_bins_of_their_own),
		cmocka_unit_test(nbd_multiplies_smoothed_frequencies),
		cmocka_unit_test(nb_fits_a_gaussian_to_each_class),
		cmocka_unit_test(nbk_puts_a_kernel_on_each_value),
		cmocka_unit_test(bayesnet_conditions_a_feature_on_the_parent_that_k2_finds),
		cmocka_unit_test(k2_leaves_independent_features_apart),
		cmocka_unit_test(cross_validation_hides_each_row_from_its_own_tables),
		cmocka_unit_test(nbtree_splits_where_naive_bayes_errs_and_rows_suffice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
