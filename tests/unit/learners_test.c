/* What holds for every registered learner. */
#include "tests/support/test.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "base/mem.h"
#include "base/rng.h"
#include "eval/recipe.h"
#include "learn/model_text.h"
#include "tests/support/rows.h"

/* Classes that lie far apart in the first feature, and overlap in the others. */
static struct dataset make_blobs(size_t rows, size_t features, size_t classes)
{
	struct rng rng = rng_seed(7, 0);
	struct dataset data = rows_make(features, classes, 0, NULL);

	for (size_t row = 0; row < rows; row++) {
		double *values = dataset_add_row(&data, row % classes, -1);

		values[0] = pow(10, row % classes) * (10 + rng_real(&rng));
		for (size_t f = 1; f < features; f++)
			values[f] =
				(double)rng_below(&rng, 50) + (double)(row % classes * f % 7) - 9;
	}
	return data;
}

static void add_noise(struct dataset *data)
{
	for (size_t row = 0; row < data->rows; row += 7)
		data->label[row] = (data->label[row] + 1) % data->classes.count;
}

static struct model *train(const struct learner *learner, const struct dataset *data)
{
	const struct recipe recipe = { learner_defaults(learner, false, 1) };
	struct model *model = recipe_train(&recipe, &(struct input_data){ *data });

	if (!model)
		fail_msg("%s: %s", learner->name, err_text());
	return model;
}

/* For the caller to free. Fails unless each row's probabilities are a distribution. */
static float *predict(const struct model *model, const struct dataset *data)
{
	size_t classes = model->classes.count;
	float *probabilities = mem_alloc(data->rows * classes, sizeof(*probabilities));

	model->learner->predict(model->finished, data->values, data->rows, probabilities);
	for (size_t row = 0; row < data->rows; row++) {
		double sum = 0;

		for (size_t c = 0; c < classes; c++)
			sum += probabilities[row * classes + c] >= 0
				       ? probabilities[row * classes + c]
				       : NAN;
		if (!(fabs(sum - 1) < 1e-3))
			fail_msg("%s: the probabilities of row %zu sum to %g", model->learner->name,
				 row, sum);
	}
	return probabilities;
}

static double accuracy(const struct model *model, const struct dataset *data)
{
	struct model_answer *answers = mem_alloc(data->rows, sizeof(*answers));
	size_t right = 0;

	model_ask(model, 0, data->values, data->rows, answers);
	for (size_t row = 0; row < data->rows; row++)
		right += answers[row].class_id == data->label[row];
	free(answers);
	return (double)right / data->rows;
}

static void check_reload(const struct model *model, const struct dataset *data)
{
	size_t size;
	char *text = model_format(model, &size);
	struct model *reloaded = text ? model_parse(text, size, "saved") : NULL;
	float *before, *after;

	if (!reloaded) {
		fail_msg("%s: %s", model->learner->name, err_text());
		return;
	}
	before = predict(model, data);
	after = predict(reloaded, data);
	if (memcmp(before, after, data->rows * model->classes.count * sizeof(*before)) != 0)
		fail_msg("%s answers differently after a reload", model->learner->name);
	free(before);
	free(after);
	free(text);
	model_free(reloaded);
}

/* Each learner trains, is shown, reloads, and gets that share of the rows right. Frees them. */
static void check_every_learner(struct dataset *data, double least_accuracy)
{
	FILE *nowhere = fopen("/dev/null", "w");

	for (const struct learner *const *learner = learners; *learner; learner++) {
		struct model *model = train(*learner, data);

		check_reload(model, data);
		model_text_print(model, nowhere);
		if (accuracy(model, data) < least_accuracy)
			fail_msg("%s gets only %g right", (*learner)->name, accuracy(model, data));
		model_free(model);
	}
	fclose(nowhere);
	dataset_free(data);
}

static void a_reloaded_model_answers_identically(void **state)
{
	struct dataset data = make_blobs(1200, 5, 3);

	add_noise(&data);
	check_every_learner(&data, 0.8);
}

static void missing_values_are_learnt_around(void **state)
{
	struct dataset data = make_blobs(300, 4, 3);

	for (size_t i = 0; i < data.rows * 4; i += 11)
		data.values[i] = NAN;
	for (size_t row = 0; row < data.rows; row++)
		dataset_row(&data, row)[3] = NAN;
	for (size_t f = 0; f < 4; f++)
		dataset_row(&data, 5)[f] = NAN;
	check_every_learner(&data, 0.85);
}

static void constant_columns_do_no_harm(void **state)
{
	struct dataset data = make_blobs(150, 3, 3);

	for (size_t row = 0; row < data.rows; row++) {
		dataset_row(&data, row)[1] = 0;
		dataset_row(&data, row)[2] = 1500;
	}
	check_every_learner(&data, 1);
}

static void rows_that_are_all_alike_get_the_commonest_class(void **state)
{
	struct dataset data = make_blobs(80, 2, 2);

	for (size_t row = 0; row < data.rows; row++) {
		dataset_row(&data, row)[0] = dataset_row(&data, row)[1] = 3;
		data.label[row] = row % 4 != 0;
	}
	check_every_learner(&data, 0.75);
}

static void classes_of_one_row_and_of_none_leave_the_others_right(void **state)
{
	struct dataset data = make_blobs(100, 3, 2);

	data.label[99] = names_add(&data.classes, "lone");
	dataset_row(&data, 99)[0] = 1e5;
	names_add(&data.classes, "absent");
	check_every_learner(&data, 0.98);
}

static void a_single_class_is_always_the_answer(void **state)
{
	struct dataset data = make_blobs(20, 2, 1);

	check_every_learner(&data, 1);
}

static void a_single_row_is_learnt(void **state)
{
	struct dataset data = make_blobs(1, 1, 3);

	data.label[0] = 2;
	check_every_learner(&data, 1);
}

static void extreme_values_give_finite_answers(void **state)
{
	static const double extremes[] = { 1e300, -1e300, 1e-300, 0x1p63, -0.0 };
	struct dataset data = make_blobs(90, 3, 3);

	for (size_t i = 0; i < ARRAY_SIZE(extremes); i++)
		dataset_row(&data, i)[1] = extremes[i];
	check_every_learner(&data, 0.3);
}

static void a_table_of_248_features_is_learnt(void **state)
{
	struct dataset data = make_blobs(90, 248, 3);

	check_every_learner(&data, 0.9);
}

static void a_seed_gives_the_same_bytes_at_any_thread_count(void **state)
{
	struct dataset data = make_blobs(3000, 40, 3);
	int threads = omp_get_max_threads();

	add_noise(&data);
	for (const struct learner *const *learner = learners; *learner; learner++) {
		/* Only a lone tree needs this many rows before it starts threads. */
		struct dataset part = data;
		char *text[2];
		size_t size;

		part.rows = *learner == &c45_learner ? data.rows : 300;
		for (int i = 0; i < 2; i++) {
			struct model *model;

			omp_set_num_threads(1 + 2 * i);
			model = train(*learner, &part);
			text[i] = model_format(model, &size);
			model_free(model);
		}
		if (strcmp(text[0], text[1]) != 0)
			fail_msg("%s depends on the number of threads", (*learner)->name);
		free(text[0]);
		free(text[1]);
	}
	omp_set_num_threads(threads);
	dataset_free(&data);
}

struct damage {
	json_t *root;
	json_t *replacements;
	const struct dataset *data;
	size_t refused;
};

static void try_damaged(struct damage *damage)
{
	char *text = json_dumps(damage->root, 0);
	struct model *model = model_parse(text, strlen(text), "damaged.json");
	struct model_answer answers[8];

	if (model && model->features.count == damage->data->features.count) {
		model_ask(model, 0, damage->data->values, ARRAY_SIZE(answers), answers);
		for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
			assert_true(answers[i].class_id < (int32_t)model->classes.count);
	} else if (!model) {
		assert_memory_equal(err_text(), "damaged.json: ", strlen("damaged.json: "));
		assert_false(err_is_misuse());
		damage->refused++;
	}
	model_free(model);
	free(text);
}

/* Replaces in turn each member of an object, and the first item of an array, at every depth. */
static void damage_inside(struct damage *damage, json_t *parent)
{
	void *member = json_object_iter(parent);

	do {
		json_t *original = json_incref(member ? json_object_iter_value(member)
						      : json_array_get(parent, 0));

		if (!original)
			return;
		damage_inside(damage, original);
		for (size_t i = 0; i <= json_array_size(damage->replacements); i++) {
			json_t *value = json_array_get(damage->replacements, i) ?: original;

			if (member)
				json_object_iter_set(parent, member, value);
			else
				json_array_set(parent, 0, value);
			if (value != original)
				try_damaged(damage);
		}
		json_decref(original);
	} while ((member = json_object_iter_next(parent, member)));
}

static void a_damaged_model_is_refused_by_name_or_stays_in_bounds(void **state)
{
	struct dataset data = make_blobs(36, 2, 3);
	json_t *replacements =
		json_loads("[null, -1, 0, 3, 2147483648, 1e308, \"\", \"_____\", [], {}]", 0, NULL);

	add_noise(&data);
	for (const struct learner *const *learner = learners; *learner; learner++) {
		struct model *model = train(*learner, &data);
		size_t size;
		char *text = model_format(model, &size);
		struct damage damage = { json_loads(text, 0, NULL), replacements, &data };

		damage_inside(&damage, damage.root);
		assert_true(damage.refused > 100);
		assert_null(model_parse(text, size / 2, "half.json"));
		json_decref(damage.root);
		free(text);
		model_free(model);
	}
	json_decref(replacements);
	dataset_free(&data);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reloaded_model_answers_identically),
		cmocka_unit_test(missing_values_are_learnt_around),
		cmocka_unit_test(constant_columns_do_no_harm),
		cmocka_unit_test(rows_that_are_all_alike_get_the_commonest_class),
		cmocka_unit_test(classes_of_one_row_and_of_none_leave_the_others_right),
		cmocka_unit_test(a_single_class_is_always_the_answer),
		cmocka_unit_test(a_single_row_is_learnt),
		cmocka_unit_test(extreme_values_give_finite_answers),
		cmocka_unit_test(a_table_of_248_features_is_learnt),
		cmocka_unit_test(a_seed_gives_the_same_bytes_at_any_thread_count),
		cmocka_unit_test(a_damaged_model_is_refused_by_name_or_stays_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
