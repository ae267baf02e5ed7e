/* The options that say how to select features. */
#pragma once

#include "cli/options.h"
#include "select/select.h"

/* --select, for commands that train. */
extern const struct option_row selection_options[];
/* --search, --direction and the settings of each search. */
extern const struct option_row selection_search_options[];

/* For an option that names an evaluator. It takes no target. */
int selection_parse_evaluator(const char *text, void *target);

/* What the options chose. Its evaluator is NULL if none was named. */
struct select_settings *selection_settings(void);
/* Makes a recipe select features, if --select says so. */
int selection_apply(struct recipe *recipe);
/* The name of one of the options that was given, or NULL. */
const char *selection_option_given(void);
