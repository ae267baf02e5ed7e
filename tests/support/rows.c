#include "tests/support/rows.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "tests/support/test.h"

struct dataset rows_make(size_t features, size_t classes, size_t rows, const double *cells)
{
	struct dataset data = { 0 };

	for (size_t i = 0; i < features + classes; i++) {
		char *name = mem_printf("n%zu", i);

		names_add(i < features ? &data.features : &data.classes, name);
		free(name);
	}
	for (; rows; rows--, cells += features + 1)
		memcpy(dataset_add_row(&data, cells[features], -1), cells,
		       features * sizeof(*cells));
	return data;
}

void *rows_train(const struct learner *learner, const struct dataset *data, bool paper,
		 const char *settings)
{
	struct learner_setup setup = learner_defaults(learner, paper, 1);
	char *words = mem_string(settings), *rest;
	void *state;

	for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
		assert_int_equal(learner_set(&setup, word), 0);
	free(words);
	state = learner->train(data, &setup);
	if (!state)
		fail_msg("%s: %s", learner->name, err_text());
	return state;
}

void rows_assert_near(double actual, double expected, double tolerance, const char *file, int line)
{
	if (fabs(actual - expected) <= tolerance)
		return;
	print_error("%.9g is not within %g of %.9g\n", actual, tolerance, expected);
	_fail(file, line);
}
