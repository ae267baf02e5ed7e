#include "tests/support/test.h"

#include "base/mem.h"
#include "base/rng.h"
#include "tests/support/rows.h"

#define FEATURES 4
#define CLASSES 3
/* Whole numbers from 0 to a power of two scale without rounding, so ties stay ties. */
#define TOP 16

static int squared_distance(const double *a, const double *b)
{
	int sum = 0;

	for (int f = 0; f < FEATURES; f++)
		sum += (a[f] - b[f]) * (a[f] - b[f]);
	return sum;
}

/* Widens a sphere around the query until it holds k rows, and counts those of each class. */
static void check_by_brute_force(const struct dataset *data, const double *query, int k,
				 const float *shares)
{
	int inside[FEATURES * TOP * TOP + 1][CLASSES] = { 0 };
	int votes[CLASSES] = { 0 }, voters = 0;

	for (size_t row = 0; row < data->rows; row++)
		inside[squared_distance(query, dataset_row(data, row))][data->label[row]]++;
	for (size_t radius = 0; radius < ARRAY_SIZE(inside) && voters < k; radius++) {
		for (int c = 0; c < CLASSES; c++) {
			votes[c] += inside[radius][c];
			voters += inside[radius][c];
		}
	}
	for (int c = 0; c < CLASSES; c++)
		assert_near(shares[c], (double)votes[c] / voters, 1e-5);
}

static void check_random_table(size_t rows, int k)
{
	struct dataset data = rows_make(FEATURES, CLASSES, 2,
					(const double[]){ 0, 0, 0, 0, 0, TOP, TOP, TOP, TOP, 1 });
	char *settings = mem_printf("k=%d", k);
	struct rng rng = rng_seed(rows, k);
	void *knn;

	while (data.rows < rows) {
		double *values = dataset_add_row(&data, rng_below(&rng, CLASSES), -1);

		for (int f = 0; f < FEATURES; f++)
			values[f] = rng_below(&rng, TOP + 1);
	}
	knn = rows_train(&knn_learner, &data, true, settings);
	for (int i = 0; i < 200; i++) {
		double query[FEATURES];
		float shares[CLASSES];

		for (int f = 0; f < FEATURES; f++)
			query[f] = rng_below(&rng, TOP + 1);
		knn_learner.predict(knn, query, 1, shares);
		check_by_brute_force(&data, query, k, shares);
	}
	knn_learner.free(knn);
	dataset_free(&data);
	free(settings);
}

static void the_index_finds_what_brute_force_finds_with_ties_and_twins(void **state)
{
	const size_t sizes[] = { 2, 32, 33, 513, 20000 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		check_random_table(sizes[i], 1);
		check_random_table(sizes[i], 7);
		check_random_table(sizes[i], 100);
	}
}

static void neighbours_vote_with_their_weights_and_weightless_rows_are_absent(void **state)
{
	struct dataset data = rows_make(1, 2, 4, (const double[]){ 0, 0, 1, 1, 2, 1, 9, 0 });
	float shares[2];
	void *knn;

	data.weight[0] = 3;
	data.weight[1] = 0;
	knn = rows_train(&knn_learner, &data, true, "k=2");
	knn_learner.predict(knn, (const double[]){ 1.2 }, 1, shares);
	assert_near(shares[0], 0.75, 1e-6);
	knn_learner.free(knn);
	dataset_free(&data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_index_finds_what_brute_force_finds_with_ties_and_twins),
		cmocka_unit_test(neighbours_vote_with_their_weights_and_weightless_rows_are_absent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
