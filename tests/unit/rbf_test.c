#include "tests/support/test.h"

#include <math.h>

#include "learn/kmeans.h"
#include "learn/least_squares.h"
#include "learn/rbf.h"
#include "tests/support/rows.h"

static void k_means_finds_the_weighted_means_of_clusters(void **state)
{
	struct dataset data = rows_make(1, 1, 4, (const double[]){ 0, 0, 4, 0, 98, 0, 100, 0 });
	struct rng rng = rng_seed(1, 0);
	float centres[9], variances[9];
	struct scaler scaler;
	struct points points;
	int low;

	data.weight[0] = 3;
	assert_int_equal(points_make(&points, &scaler, &data, SCALER_RANGE), 0);
	assert_int_equal(kmeans(&points, 0, 4, 9, &rng, centres, variances), 4);
	assert_int_equal(kmeans(&points, 0, 4, 2, &rng, centres, variances), 2);
	low = centres[1] < centres[0];
	assert_near(centres[low], 0.01, 1e-6);
	assert_near(centres[!low], 0.99, 1e-6);
	assert_near(variances[low], 3e-4, 1e-7);
	assert_near(variances[!low], 1e-4, 1e-7);
	points_free(&points);
	scaler_free(&scaler);
	dataset_free(&data);
}

static void least_squares_recovers_the_coefficients_of_exact_data(void **state)
{
	enum {
		INPUTS = 70,
		OUTPUTS = 2,
		CASES = 256
	};
	static float block[OUTPUTS + INPUTS][CASES];
	struct rng rng = rng_seed(1, 0);
	struct least_squares system;
	float weights[CASES], *solved;

	for (int i = 0; i < CASES; i++) {
		for (int in = 0; in < INPUTS; in++) {
			block[OUTPUTS + in][i] = rng_real(&rng) - 0.5;
			block[0][i] += 0.01f * in * block[OUTPUTS + in][i];
			block[1][i] -= block[OUTPUTS + in][i];
		}
		weights[i] = i % 3;
		block[0][i] += weights[i] ? 0 : 100;
	}
	least_squares_init(&system, INPUTS, OUTPUTS);
	least_squares_add(&system, *block, weights, CASES);
	solved = least_squares_solve(&system, 1e-6);
	for (int in = 0; in < INPUTS; in++) {
		assert_near(solved[in], 0.01 * in, 1e-3);
		assert_near(solved[INPUTS + in], -1, 1e-3);
	}
	free(solved);
	least_squares_free(&system);
}

static double contrast(double x, bool normalised)
{
	double first = exp(-(x - 0.2) * (x - 0.2) / 0.08),
	       second = exp(-(x - 0.8) * (x - 0.8) / 0.08);

	return (first - second) / (normalised ? first + second : 1);
}

/*
 * The classes {0, 0.4} and {0.6, 1} get centres at 0.2 and 0.8 with a variance of 0.04. By symmetry
 * the first output is 1/2 + w (first unit - second unit), which leaves a regression on one number.
 */
static void check_two_units(const char *settings, bool normalised)
{
	struct dataset data = rows_make(1, 2, 4, (const double[]){ 0, 0, 0.4, 0, 0.6, 1, 1, 1 });
	double outer = contrast(0, normalised), inner = contrast(0.4, normalised);
	double w = (outer + inner) / 2 / (outer * outer + inner * inner);
	void *rbf = rows_train(&rbf_learner, &data, true, settings);
	float shares[2];

	rbf_learner.predict(rbf, (const double[]){ 0.45 }, 1, shares);
	assert_near(shares[0], 0.5 + w * contrast(0.45, normalised), 1e-3);
	rbf_learner.free(rbf);
	dataset_free(&data);
}

static void a_network_of_two_units_equals_its_solution_by_hand(void **state)
{
	check_two_units("units=2", false);
	check_two_units("units=2 normalise=1", true);
}

static void the_units_are_as_many_as_asked_for_up_to_one_a_row(void **state)
{
	const char *settings[] = { "units=1", "units=2", "units=7", "units=500", "units=0" };
	const size_t expected[] = { 1, 2, 7, 30, 6 };
	struct dataset data = rows_make(1, 3, 0, NULL);

	for (int row = 0; row < 30; row++)
		*dataset_add_row(&data, row % 3, -1) = row;
	for (int i = 0; i < 5; i++) {
		struct rbf *rbf = rows_train(&rbf_learner, &data, false, settings[i]);

		assert_int_equal(rbf->units, expected[i]);
		rbf_learner.free(rbf);
	}
	dataset_free(&data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(k_means_finds_the_weighted_means_of_clusters),
		cmocka_unit_test(least_squares_recovers_the_coefficients_of_exact_data),
		cmocka_unit_test(a_network_of_two_units_equals_its_solution_by_hand),
		cmocka_unit_test(the_units_are_as_many_as_asked_for_up_to_one_a_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
