#include "study/plan.h"

#include <string.h>

#include "base/mem.h"
#include "base/progress.h"
#include "eval/staged.h"
#include "select/evaluator.h"

bool plan_is_favourite(const struct learner *learner)
{
	return learner == &c45_learner || learner == &nbd_learner || learner == &bayesnet_learner;
}

void plan_add(struct plan *plan, struct job job)
{
	job.about.key[FACT_LEARNER] = job.recipe.setup.learner->name;
	mem_reserve(plan->job, plan->capacity, plan->count + 1);
	plan->job[plan->count++] = job;
}

const char *plan_keep_subset(struct plan *plan, const char *subset)
{
	int number = names_add(&plan->subsets, subset);

	return plan->subsets.name[number];
}

static int select_given(const struct recipe *recipe, const struct dataset *data, uint32_t *chosen,
			size_t *count)
{
	*count = subset_list(recipe->select_settings, chosen);
	return 0;
}

static int try_on_sample(struct job *job)
{
	uint32_t *rows = folds_sample(&job->train.data, job->per_class, job->recipe.setup.seed,
				      &job->train_rows);
	struct input_data sample;
	int result;

	staged_subset(&sample, &job->train, rows, job->train_rows, NULL, 0);
	result = trial_holdout(&job->recipe, &sample, job->test, &job->score);
	input_data_free(&sample);
	free(rows);
	return result;
}

static int try(struct job *job)
{
	if (job->subset) {
		job->recipe.select = select_given;
		job->recipe.select_settings = job->subset;
	}
	if (job->folds)
		return trial_cross(&job->recipe, &job->train, job->folds, &job->score);
	if (job->per_class)
		return try_on_sample(job);
	return trial_holdout(&job->recipe, &job->train, job->test, &job->score);
}

static void record_classes(struct facts *facts, const struct job *job)
{
	const struct names *classes = &job->train.data.classes;
	struct fact_keys about = job->about;

	about.key[FACT_EXPERIMENT] = job->class_experiment;
	for (size_t c = 0; c < classes->count; c++) {
		struct score_class own = score_of_class(&job->score, c);

		if (!own.rows)
			continue;
		about.key[FACT_CLASS] = classes->name[c];
		facts_add(facts, about, "recall", own.recall);
		facts_add(facts, about, "precision", own.precision);
	}
}

static void record(struct facts *facts, const struct job *job)
{
	const struct score *score = &job->score;
	struct score_class mean = score_macro(score);

	facts_add(facts, job->about, "accuracy", score_accuracy(score));
	facts_add(facts, job->about, "precision", mean.precision);
	facts_add(facts, job->about, "recall", mean.recall);
	facts_add(facts, job->about, "train_seconds", score->train_seconds / score->models);
	facts_add(facts, job->about, "flows_per_second", score->rows / score->classify_seconds);
	facts_add(facts, job->about, "features",
		  job->subset ? subset_size(job->subset) : job->train.data.features.count);
	if (job->per_class)
		facts_add(facts, job->about, "train_rows", job->train_rows);
	if (job->recipe.stage_count)
		facts_add(facts, job->about, "reached",
			  (double)score->stage[0].decided / score->rows);
	if (job->class_experiment)
		record_classes(facts, job);
}

void plan_run(struct plan *plan)
{
	size_t done = 0;

#pragma omp parallel for schedule(dynamic)
	for (size_t i = 0; i < plan->count; i++) {
		progress_show("trying learners", __atomic_load_n(&done, __ATOMIC_RELAXED),
			      plan->count);
		if (try(&plan->job[i]))
			plan->job[i].failure = mem_string(err_text());
		__atomic_add_fetch(&done, 1, __ATOMIC_RELAXED);
	}
	for (struct job *job = plan->job; job < plan->job + plan->count; job++) {
		if (job->failure) {
			study_note(plan->study, job->topic, "A trial of %s failed: %s.",
				   job->about.key[FACT_LEARNER], job->failure);
			plan->study->failures++;
			free(job->failure);
			continue;
		}
		record(&plan->study->facts, job);
		score_free(&job->score);
	}
}

void plan_free(struct plan *plan)
{
	names_free(&plan->subsets);
	free(plan->job);
}
