#include "tests/support/test.h"

#include "base/rng.h"
#include "learn/smo.h"
#include "tests/support/rows.h"

#define ROWS 10

static struct smo_machine train_machine(const struct dataset *data, size_t degree, double cost,
					struct points *points)
{
	struct smo_machine machine;
	struct scaler scaler;

	assert_int_equal(points_make(points, &scaler, data, SCALER_RANGE), 0);
	smo_train(&machine, points, 0, 1, &(struct smo_settings){ { degree, 1, 1 }, cost, 1e-5 });
	scaler_free(&scaler);
	return machine;
}

static void check_outputs(size_t degree, bool weighted, const double *expected)
{
	static const double cells[ROWS][3] = {
		{ 0, 0, 0 }, { 0.2, 0.7, 0 }, { 0.4, 0.1, 0 }, { 0.5, 0.6, 0 }, { 0.9, 0.3, 0 },
		{ 1, 1, 1 }, { 0.7, 0.8, 1 }, { 0.3, 0.9, 1 }, { 0.6, 0.2, 1 }, { 0.8, 0.5, 1 },
	};
	struct dataset data = rows_make(2, 2, ROWS, *cells);
	struct smo_machine machine;
	struct points points;

	data.weight[4] = weighted ? 3 : 1;
	data.weight[8] = weighted ? 0.5 : 1;
	machine = train_machine(&data, degree, 10, &points);
	for (int row = 0; row < ROWS; row++)
		assert_near(machine.output[row], expected[row], 0.01);
	smo_free(&machine);
	points_free(&points);
	dataset_free(&data);
}

/* From scikit-learn's SVC(C=10, gamma=1, coef0=1, tol=1e-9).decision_function. */
static void outputs_equal_libsvms_for_both_kernels_and_with_weights(void **state)
{
	static const double expected[][ROWS] = {
		{ 1.957, 0.145, 1, -0.214, -0.35, -1.974, -1, -0.453, 0.419, -0.572 },
		{ 3.333, 0, 2.444, 0.111, 1, -2.222, -1, -1, 1.778, 0.222 },
		{ 2.068, 0.664, 1.204, 0.037, -0.228, -3.033, -1.204, -0.252, 0.648, -0.509 },
		{ 4.992, 1, 3.696, 0.492, 1, -5.503, -1.996, -0.963, 2.631, -0.01 },
	};

	for (int i = 0; i < 4; i++)
		check_outputs(1 + i / 2, i % 2, expected[i]);
}

/* Karush, Kuhn and Tucker's conditions prove an optimum, here over many chunks. */
static void check_optimum(const struct dataset *data, size_t degree)
{
	struct points points;
	struct smo_machine machine = train_machine(data, degree, 1, &points);
	double balance = 0;

	for (size_t i = 0; i < machine.count; i++) {
		const float *x = points_at(&points, machine.point[i]);
		double sign = i < machine.positives ? 1 : -1, alpha = sign * machine.beta[i];
		double output = machine.bias;

		for (size_t j = 0; j < machine.count; j++) {
			const float *y = points_at(&points, machine.point[j]);
			double dot = (double)x[0] * y[0] + (double)x[1] * y[1];

			output += machine.beta[j] * (degree == 1 ? dot : (dot + 1) * (dot + 1));
		}
		assert_true(alpha >= 0 && alpha <= 1);
		assert_true(alpha == 1 || sign * output > 0.98);
		assert_true(alpha == 0 || sign * output < 1.02);
		balance += machine.beta[i];
	}
	assert_near(balance, 0, 1e-3);
	smo_free(&machine);
	points_free(&points);
}

static void a_large_noisy_problem_ends_at_its_optimum(void **state)
{
	struct dataset data = rows_make(2, 2, 0, NULL);
	struct rng rng = rng_seed(1, 0);

	for (int row = 0; row < 1500; row++) {
		double *values = dataset_add_row(&data, row % 3 == 0, -1);

		values[0] = rng_real(&rng) + 0.4 * data.label[row];
		values[1] = rng_real(&rng) * values[0];
	}
	check_optimum(&data, 1);
	check_optimum(&data, 2);
	dataset_free(&data);
}

static void check_shares(const char *settings, double query, const double *expected)
{
	/* Class 1 has no row. */
	struct dataset data = rows_make(1, 4, 3, (const double[]){ 0, 0, 1, 2, 2, 3 });
	void *svm = rows_train(&svm_learner, &data, true, settings);
	float shares[4];

	svm_learner.predict(svm, &query, 1, shares);
	for (int c = 0; c < 4; c++)
		assert_near(shares[c], expected[c], 0.01);
	svm_learner.free(svm);
	dataset_free(&data);
}

static void each_pair_votes_for_the_side_of_its_boundary(void **state)
{
	check_shares("c=1000", 0.4, (const double[]){ 2.0 / 3, 0, 1.0 / 3, 0 });
	check_shares("c=0.01", 0.6, (const double[]){ 1.0 / 3, 0, 2.0 / 3, 0 });
	check_shares("c=1000 degree=3 offset=1", 1.9, (const double[]){ 0, 0, 1.0 / 3, 2.0 / 3 });
}

/*
 * Platt's targets for one row a side are 2/3 and 1/3, so an output f gives odds of 2^f. At 0 the
 * outputs are 1, 1 and 3, and the classes weigh 1/(1 + 1/2 + 1/2), 1/(1 + 2 + 1/8), 1/(1 + 2 + 8).
 */
static void calibrated_pairs_are_coupled_by_their_odds(void **state)
{
	const double sum = 1 / 2.0 + 1 / 3.125 + 1 / 11.0;

	check_shares("c=1000 calibrate=1", 0,
		     (const double[]){ 1 / 2.0 / sum, 0, 1 / 3.125 / sum, 1 / 11.0 / sum });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(outputs_equal_libsvms_for_both_kernels_and_with_weights),
		cmocka_unit_test(a_large_noisy_problem_ends_at_its_optimum),
		cmocka_unit_test(each_pair_votes_for_the_side_of_its_boundary),
		cmocka_unit_test(calibrated_pairs_are_coupled_by_their_odds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
