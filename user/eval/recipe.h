/* The one place where training rows become a model, for `train` and for each fold of `eval`. */
#pragma once

#include "input/input.h"
#include "learn/model.h"

#define RECIPE_STAGE_ACCURACY 0.97
#define RECIPE_STAGE_SUPPORT 5
#define RECIPE_UNKNOWN_COST 0.02
#define RECIPE_FOREST_BLUR 0.01

/* With `setup` alone filled in, it trains that learner on finished flows and every feature. */
struct recipe {
	struct learner_setup setup;
	struct model_metering metering;
	uint32_t at[FLOW_EARLY_SEGMENTS]; /* the stages, which the input must hold too */
	size_t stage_count;
	double stage_accuracy; /* see calibrate_stages() */
	uint32_t stage_support;
	/* The share of right held-out answers that may become `unknown`; 0 answers every flow. */
	double unknown_cost;
	double blur; /* the spread of blur_rows(), or 0 */
	/*
	 * Optional: picks features from the training rows. It puts one or more of their numbers in
	 * `chosen`, which has room for all. Folds call it from several threads at once.
	 */
	int (*select)(const struct recipe *recipe, const struct dataset *data, uint32_t *chosen,
		      size_t *count);
	const void *select_settings;
};

/* NULL on failure. */
struct model *recipe_train(const struct recipe *recipe, const struct input_data *input);
