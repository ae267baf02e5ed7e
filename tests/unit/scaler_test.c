#include "tests/support/test.h"

#include <math.h>

#include "learn/scaler.h"
#include "learn/vector.h"
#include "tests/support/rows.h"

/* Fits four values of one feature, and checks what three others become. */
static void check(enum scaler_kind kind, const double *fitted, const double *weights,
		  const double *asked, const double *expected)
{
	struct dataset data = rows_make(1, 1, 0, NULL);
	float block[2 * VECTOR_LANES];
	struct scaler scaler;

	for (int i = 0; i < 4; i++) {
		*dataset_add_row(&data, 0, -1) = fitted[i];
		data.weight[i] = weights ? weights[i] : 1;
	}
	scaler_fit(&scaler, &data, kind);
	scaler_apply(&scaler, asked, 3, block);
	for (int i = 0; i < 3; i++) {
		assert_near(block[i], expected[i], 1e-5);
		assert_near(block[VECTOR_LANES + i], 1, 0);
	}
	scaler_free(&scaler);
	dataset_free(&data);
}

#define LIST(...) ((const double[]){ __VA_ARGS__ })

static void the_papers_scaling_follows_the_training_range(void **state)
{
	check(SCALER_RANGE, LIST(10, 20, NAN, 60), NULL, LIST(35, 110, NAN), LIST(0.5, 2, 0.4));
	check(SCALER_SIGNED_RANGE, LIST(10, 20, NAN, 60), NULL, LIST(10, 60, NAN),
	      LIST(-1, 1, -0.2));
}

/* log10(1 + x) is 1, 1, 3 and 3, with a mean of 2 and a deviation of 1. */
static void log_scaling_gives_mean_0_and_deviation_1(void **state)
{
	check(SCALER_LOG, LIST(9, 9, 999, 999), NULL, LIST(99999, -9, NAN), LIST(3, -3, 0));
}

static void small_values_are_counted_in_units_of_the_least(void **state)
{
	check(SCALER_LOG, LIST(1e-4, 1e-4, 7e-4, 7e-4), NULL, LIST(3e-4, 15e-4, 0), LIST(0, 2, -2));
}

static void a_narrow_range_of_large_values_keeps_its_detail(void **state)
{
	check(SCALER_LOG, LIST(1e12, 1e12, 1e12 + 2, 1e12 + 2), NULL,
	      LIST(1e12, 1e12 + 2, 1e12 + 6), LIST(-1, 1, 3));
}

static void rows_count_by_their_weight(void **state)
{
	check(SCALER_LOG, LIST(9, 999, 999, 1e9), LIST(2, 1, 1, 0), LIST(9, 99, 999),
	      LIST(-1, 0, 1));
	check(SCALER_RANGE, LIST(0, 4, 4, 1e9), LIST(6, 1, 1, 0), LIST(0, 4, NAN),
	      LIST(0, 1, 0.25));
}

static void a_constant_or_absent_feature_is_always_0(void **state)
{
	check(SCALER_LOG, LIST(7, 7, 7, 7), NULL, LIST(7, 1e300, NAN), LIST(0, 0, 0));
	check(SCALER_SIGNED_RANGE, LIST(NAN, NAN, NAN, NAN), NULL, LIST(7, 0, NAN), LIST(0, 0, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_papers_scaling_follows_the_training_range),
		cmocka_unit_test(log_scaling_gives_mean_0_and_deviation_1),
		cmocka_unit_test(small_values_are_counted_in_units_of_the_least),
		cmocka_unit_test(a_narrow_range_of_large_values_keeps_its_detail),
		cmocka_unit_test(rows_count_by_their_weight),
		cmocka_unit_test(a_constant_or_absent_feature_is_always_0),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
