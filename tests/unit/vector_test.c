#include "tests/support/test.h"

#include <math.h>

#include "base/rng.h"
#include "learn/vector.h"
#include "tests/support/rows.h"

/* Sizes that take every shape of tile. */
#define ROWS 7
#define INNER 5
#define WIDTH 112

static void products_and_distances_have_the_bits_of_a_plain_loop(void **state)
{
	float a[INNER][ROWS], b[INNER][WIDTH], products[ROWS][WIDTH], distances[ROWS][WIDTH];
	struct vector_view transposed = vector_transposed(*a, INNER, ROWS, ROWS);
	struct rng rng = rng_seed(1, 0);

	for (int k = 0; k < INNER; k++)
		for (int i = 0; i < WIDTH; i++)
			a[k][i % ROWS] = rng_real(&rng), b[k][i] = rng_real(&rng);
	vector_product(*products, transposed, *b, WIDTH);
	vector_distances(*distances, transposed, *b, WIDTH);
	for (int row = 0; row < ROWS; row++) {
		for (int i = 0; i < WIDTH; i++) {
			float product = 0, distance = 0;

			for (int k = 0; k < INNER; k++) {
				product += a[k][row] * b[k][i];
				distance += (a[k][row] - b[k][i]) * (a[k][row] - b[k][i]);
			}
			assert_true(products[row][i] == product && distances[row][i] == distance);
		}
	}
}

static void the_sigmoid_agrees_with_libm_to_six_digits(void **state)
{
	float values[WIDTH];

	for (int i = 0; i < WIDTH; i++)
		values[i] = 0.7f * i - 39;
	vector_sigmoid(values, WIDTH);
	for (int i = 0; i < WIDTH; i++)
		assert_near(values[i] * (1 + exp(-(double)(0.7f * i - 39))), 1, 1e-6);
}

static void the_signed_log_agrees_with_libm_and_keeps_nan(void **state)
{
	float before[WIDTH] = { NAN, 0, 1 }, after[WIDTH] = { NAN, 0, 1 };

	for (int i = 3; i < WIDTH; i++)
		before[i] = after[i] = -2.2f * before[i - 1];
	vector_signed_log(after, WIDTH);
	assert_true(isnan(after[0]) && after[1] == 0);
	for (int i = 2; i < WIDTH; i++)
		assert_near(after[i] / copysignf(log1pf(fabsf(before[i])), before[i]), 1, 1e-6);
}

static void any_column_becomes_a_distribution(void **state)
{
	float matrix[2][VECTOR_LANES] = { { 1, -1, NAN, INFINITY }, { 3, 2, 2, 5 } };
	const double first_share[] = { 0.25, 0, 0, 1, 0.5 };

	vector_normalise(*matrix, 2, VECTOR_LANES);
	for (int i = 0; i < 5; i++) {
		assert_near(matrix[0][i], first_share[i], 1e-6);
		assert_near(matrix[1][i], 1 - first_share[i], 1e-6);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(products_and_distances_have_the_bits_of_a_plain_loop),
		cmocka_unit_test(the_sigmoid_agrees_with_libm_to_six_digits),
		cmocka_unit_test(the_signed_log_agrees_with_libm_and_keeps_nan),
		cmocka_unit_test(any_column_becomes_a_distribution),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
