#include "eval/compare.h"

#include "base/mem.h"
#include "eval/trial.h"
#include "eval/twins.h"

static int make_folds(const struct comparison *comparison, struct folds *folds)
{
	const struct dataset *data = &comparison->input->data;
	size_t unlearnable;

	if (folds_make(folds, data, comparison->folds, comparison->by_capture,
		       comparison->recipes->setup.seed))
		return -1;
	unlearnable = folds_count_unlearnable(folds, data);
	if (unlearnable)
		err_note(
			"warning: %zu of %zu rows are of a class that has no row outside their fold, and so count as wrong",
			unlearnable, data->rows);
	return 0;
}

static int try_each(const struct comparison *comparison, const struct folds *folds,
		    struct report *report)
{
	for (; report->count < comparison->count; report->count++) {
		const struct recipe *recipe = &comparison->recipes[report->count];
		struct report_entry *entry = &report->entry[report->count];

		entry->learner = recipe->setup.learner->name;
		if (comparison->test ? trial_holdout(recipe, comparison->input, comparison->test,
						     &entry->score)
				     : trial_cross(recipe, comparison->input, folds, &entry->score))
			return err_prefix("%s", entry->learner);
	}
	return 0;
}

int compare_recipes(const struct comparison *comparison, struct report *report)
{
	const struct input_data *input = comparison->input, *test = comparison->test;
	struct folds folds = { 0 };
	int result;

	*report = (struct report){
		.classes = &(test ?: input)->data.classes,
		.at = comparison->recipes->at,
		.stage_count = input->stage_count,
		.by_capture = comparison->by_capture,
		.trained = true,
		.entry = mem_alloc(comparison->count, sizeof(*report->entry)),
	};
	if (!test && make_folds(comparison, &folds))
		return -1;
	report->folds = folds.count;
	report->twins = test ? twins_between(&input->data, &test->data)
			     : twins_across_folds(&input->data, &folds);
	result = try_each(comparison, &folds, report);
	folds_free(&folds);
	return result;
}

int compare_model(const struct model *model, const struct input_data *test, const uint32_t *at,
		  struct report *report)
{
	*report = (struct report){
		.classes = &test->data.classes,
		.at = at,
		.stage_count = test->stage_count,
		.entry = mem_alloc(1, sizeof(*report->entry)),
		.count = 1,
	};
	report->entry->learner = model->learner->name;
	return trial_model(model, test, &report->entry->score);
}

void compare_free(struct report *report)
{
	for (size_t i = 0; i < report->count; i++)
		score_free(&report->entry[i].score);
	free(report->entry);
}
