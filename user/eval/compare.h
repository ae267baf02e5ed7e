/* Tries recipes, or a saved model, on the same rows, and fills in a report. */
#pragma once

#include "eval/recipe.h"
#include "eval/report.h"

struct comparison {
	const struct recipe *recipes; /* which share their stages */
	size_t count;
	const struct input_data *input;
	const struct input_data *test; /* NULL for cross-validation */
	uint32_t folds;
	bool by_capture;
};

/* The report points into the arguments. Free it with compare_free(), even after a failure. */
int compare_recipes(const struct comparison *comparison, struct report *report);
/* `at` lists the stages that `test` holds. */
int compare_model(const struct model *model, const struct input_data *test, const uint32_t *at,
		  struct report *report);
void compare_free(struct report *report);
