#include "eval/trial.h"

#include <omp.h>
#include <time.h>

#include "base/mem.h"
#include "base/progress.h"
#include "eval/staged.h"

/* Work on one thread is timed by that thread's clock, which other load does not disturb. */
static double seconds_now(void)
{
	struct timespec now;
	bool one_thread = omp_in_parallel() || omp_get_max_threads() == 1;

	clock_gettime(one_thread ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* The functions named add_ add to a score that several threads may share. */
static int add_model(const struct model *model, const struct input_data *test, double train_seconds,
		     struct score *score)
{
	double start = seconds_now();
	struct model_answer *answers = staged_answer(model, test);
	double classify_seconds = seconds_now() - start;

	if (!answers)
		return -1;
#pragma omp critical(score)
	{
		for (size_t row = 0; row < test->data.rows; row++)
			score_add(score, test->data.label[row], &answers[row]);
		score->models++;
		score->train_seconds += train_seconds;
		score->classify_seconds += classify_seconds;
	}
	free(answers);
	return 0;
}

static int add_holdout(const struct recipe *recipe, const struct input_data *train,
		       const struct input_data *test, struct score *score)
{
	double start = seconds_now();
	struct model *model = recipe_train(recipe, train);
	int result = model ? add_model(model, test, seconds_now() - start, score) : -1;

	model_free(model);
	return result;
}

static int add_fold(const struct recipe *recipe, const struct input_data *input,
		    const struct folds *folds, uint32_t fold, struct score *score)
{
	struct input_data train, test;
	int result;

	staged_split(input, folds, fold, &train, &test);
	result = add_holdout(recipe, &train, &test, score);
	input_data_free(&train);
	input_data_free(&test);
	return result;
}

static int conclude(int result, struct score *score)
{
	if (result)
		score_free(score);
	return result;
}

int trial_model(const struct model *model, const struct input_data *test, struct score *score)
{
	score_init(score, &test->data.classes);
	return conclude(add_model(model, test, 0, score), score);
}

int trial_holdout(const struct recipe *recipe, const struct input_data *train,
		  const struct input_data *test, struct score *score)
{
	score_init(score, &test->data.classes);
	return conclude(add_holdout(recipe, train, test, score), score);
}

int trial_cross(const struct recipe *recipe, const struct input_data *input,
		const struct folds *folds, struct score *score)
{
	bool outermost = !omp_get_level();
	int result = 0;

	score_init(score, &input->data.classes);
#pragma omp parallel for schedule(dynamic) reduction(| : result)
	for (uint32_t fold = 0; fold < folds->count; fold++) {
		if (outermost)
			progress_show(recipe->setup.learner->name, fold, folds->count);
		if (!result)
			result = add_fold(recipe, input, folds, fold, score);
	}
	return conclude(result, score);
}
