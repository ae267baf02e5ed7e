#include "tests/support/test.h"

#include <math.h>

#include "tests/support/rows.h"

/* Two inputs, two hidden units and two outputs: in each layer, three rows of two weights. */
#define LAYER 6
#define WEIGHTS (2 * LAYER)
#define ROWS 4

/* Already in the range that the paper scales to. */
static const double cells[ROWS][3] = { { -1, -1, 0 }, { -1, 1, 1 }, { 1, -1, 1 }, { 1, 0.5, 0 } };

static void apply_layer(const double *weights, const double *in, double *out)
{
	for (int unit = 0; unit < 2; unit++)
		out[unit] = 1 / (1 + exp(-weights[unit] * in[0] - weights[2 + unit] * in[1] -
					 weights[4 + unit]));
}

static void apply_network(const double *weights, const double *in, double *out)
{
	double hidden[2];

	apply_layer(weights, in, hidden);
	apply_layer(weights + LAYER, hidden, out);
}

static double mean_loss(const double *weights, bool entropy)
{
	double sum = 0, out[2];

	for (int row = 0; row < ROWS; row++) {
		apply_network(weights, cells[row], out);
		for (int c = 0; c < 2; c++) {
			double miss = fabs(out[c] - (c == cells[row][2]));

			sum += entropy ? -log(1 - miss) : miss * miss / 2;
		}
	}
	return sum / ROWS;
}

/* One step of descent, with the gradient taken by finite differences. */
static void descend(double *weights, double *velocity, double rate, double momentum, bool entropy)
{
	for (int i = 0; i < WEIGHTS; i++) {
		double kept = weights[i], above;

		weights[i] = kept + 1e-6;
		above = mean_loss(weights, entropy);
		weights[i] = kept - 1e-6;
		velocity[i] = momentum * velocity[i] -
			      rate * (above - mean_loss(weights, entropy)) / 2e-6;
		weights[i] = kept;
	}
	for (int i = 0; i < WEIGHTS; i++)
		weights[i] += velocity[i];
}

static void *train(const char *settings, double *weights)
{
	struct dataset data = rows_make(2, 2, ROWS, *cells);
	void *mlp = rows_train(&mlp_learner, &data, true, settings);
	json_t *saved = mlp_learner.save(mlp);

	for (int i = 0; i < WEIGHTS; i++) {
		json_t *layer = json_object_get(saved, i < LAYER ? "hidden_layer" : "output_layer");

		assert_int_equal(json_array_size(layer), LAYER);
		weights[i] = json_number_value(json_array_get(layer, i % LAYER));
	}
	json_decref(saved);
	dataset_free(&data);
	return mlp;
}

static void check_steps(const char *settings, bool entropy)
{
	double expected[WEIGHTS], trained[WEIGHTS], velocity[WEIGHTS] = { 0 };

	/* So low a rate leaves the weights as the seed drew them. */
	mlp_learner.free(train("batch=4 epochs=1 rate=1e-6", expected));
	for (int epoch = 0; epoch < 3; epoch++)
		descend(expected, velocity, 2, 0.2, entropy);
	mlp_learner.free(train(settings, trained));
	for (int i = 0; i < WEIGHTS; i++)
		assert_near(trained[i], expected[i], 1e-5);
}

static void steps_follow_the_numerical_gradient_with_momentum(void **state)
{
	check_steps("batch=4 epochs=3 rate=2", false);
	check_steps("batch=4 epochs=3 rate=2 entropy=1", true);
}

static void probabilities_are_the_outputs_shares(void **state)
{
	const double query[] = { 0.3, -0.8 };
	double weights[WEIGHTS], out[2];
	void *mlp = train("epochs=2000", weights);
	float shares[2];

	mlp_learner.predict(mlp, query, 1, shares);
	apply_network(weights, query, out);
	assert_near(shares[0], out[0] / (out[0] + out[1]), 1e-5);
	mlp_learner.free(mlp);
}

static void exclusive_or_is_learnt_and_twins_share_by_weight(void **state)
{
	struct dataset data =
		rows_make(2, 2, 5, (const double[]){ 0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1 });
	const double first_share[] = { 1, 0, 0, 0.75 };
	float shares[4][2];
	void *mlp;

	data.weight[3] = 3;
	mlp = rows_train(&mlp_learner, &data, false, "");
	mlp_learner.predict(mlp, data.values, 4, *shares);
	for (int row = 0; row < 4; row++)
		assert_near(shares[row][0], first_share[row], 0.03);
	mlp_learner.free(mlp);
	dataset_free(&data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steps_follow_the_numerical_gradient_with_momentum),
		cmocka_unit_test(probabilities_are_the_outputs_shares),
		cmocka_unit_test(exclusive_or_is_learnt_and_twins_share_by_weight),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
