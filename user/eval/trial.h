/*
 * Trials of a model or a recipe on labelled rows. Each fills a `score` that needs no preparing, and
 * that the caller frees after a success. For a bare dataset and learner, pass
 * &(struct input_data){ data } and &(struct recipe){ setup }.
 */
#pragma once

#include "eval/folds.h"
#include "eval/recipe.h"
#include "eval/score.h"

/* `test` has the model's features among its own, its stages, and its classes first. */
int trial_model(const struct model *model, const struct input_data *test, struct score *score);
/* Trains on `train`, and tries the model on `test`. */
int trial_holdout(const struct recipe *recipe, const struct input_data *train,
		  const struct input_data *test, struct score *score);
/* Cross-validation. Folds run in parallel, unless the caller already does. */
int trial_cross(const struct recipe *recipe, const struct input_data *input,
		const struct folds *folds, struct score *score);
