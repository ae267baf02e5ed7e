/* The options that say how to train. */
#pragma once

#include "cli/options.h"
#include "eval/recipe.h"

/* --param, --preset and --per-class. */
extern const struct option_row recipe_basic_options[];
/* --at, --max-depth, --unknown and their like; not --algo. */
extern const struct option_row recipe_options[];

bool recipe_is_paper(void);
uint32_t recipe_per_class(void); /* 0 if not given */
/* The name of one of them that was given, or NULL. */
const char *recipe_option_given(void);

/*
 * A recipe for each learner in a comma-separated list, or "all", for the caller to free. A
 * parameter goes to the learners that have it. NULL on failure.
 */
struct recipe *recipe_from_options(const char *names, const struct input *input, size_t *count);
/* The same for a command that takes one learner. */
int recipe_one_from_options(const char *name, const struct input *input, struct recipe *recipe);
/* Loads the training rows that a recipe needs, sampled if --per-class says so. */
int recipe_load_input(const struct recipe *recipe, const struct input *input,
		      struct input_data *loaded);
/* Applies --per-class to rows that were loaded another way. */
void recipe_sample(struct input_data *loaded);
