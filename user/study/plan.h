/* The trials of a study: listed first, so that they can then run side by side. */
#pragma once

#include "eval/trial.h"
#include "study/study.h"

/* A job borrows its data. It cross-validates `train` if it has folds, and otherwise tries `test`.
 */
struct job {
	enum study_topic topic;
	struct fact_keys about;
	struct recipe recipe;
	struct input_data train;
	const struct folds *folds;
	const struct input_data *test;
	const char *subset;	      /* the features to train on, or NULL for all */
	uint32_t per_class;	      /* training rows a class, or 0 for all */
	const char *class_experiment; /* under which each class's figures go, if they do */

	size_t train_rows;
	struct score score;
	char *failure;
};

/* Two thirds to train on, and the rest. */
struct holdout {
	struct input_data train;
	struct input_data test;
};

struct plan {
	struct study *study;
	const struct study_settings *settings;
	struct job *job;
	size_t count;
	size_t capacity;
	struct names subsets; /* owns those of the jobs */
};

/* The three learners that the paper takes into its later experiments. */
bool plan_is_favourite(const struct learner *learner);

void plan_add(struct plan *plan, struct job job);
/* Runs the jobs on every thread, and adds their facts to the study. */
void plan_run(struct plan *plan);
void plan_free(struct plan *plan);

/* A copy of the subset that lasts as long as the plan. */
const char *plan_keep_subset(struct plan *plan, const char *subset);
