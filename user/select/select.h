/* Feature selection from start to end: one evaluator and one search. */
#pragma once

#include "eval/recipe.h"
#include "select/search.h"

struct select_settings {
	const struct evaluator *evaluator;
	struct search_settings search;
	uint32_t folds; /* of the wrapper */
	bool by_group;	/* its folds keep each capture whole */
};

/* Selects, and prints a row that gives the subset. A wrapper trains `setup`. */
int select_report(const struct select_settings *settings, const struct learner_setup *setup,
		  const struct dataset *data, enum sheet_format format, int fd);

/*
 * For recipe.select, with a struct select_settings in recipe.select_settings. Rows of a single
 * class, or a best merit of 0, give no reason to drop a feature, and keep all.
 */
int select_for_recipe(const struct recipe *recipe, const struct dataset *data, uint32_t *chosen,
		      size_t *count);
