#include "cli/selection.h"

#include "base/err.h"
#include "base/text.h"
#include "cli/common.h"

static struct select_settings settings = { .search = SEARCH_DEFAULTS, .folds = EVALUATOR_FOLDS };
static const char *search_option;

int selection_parse_evaluator(const char *text, void *target)
{
	settings.evaluator = evaluator_find(text);
	return settings.evaluator ? 0 : -1;
}

static int parse_search(const char *text, void *target)
{
	int choice = text_parse_choice(text, search_names);

	search_option = "--search";
	settings.search.kind = choice;
	return choice < 0 ? -1 : 0;
}

static int parse_direction(const char *text, void *target)
{
	int choice = text_parse_choice(text, (const char *const[]){ "forward", "backward", NULL });

	search_option = "--direction";
	settings.search.backward = choice == 1;
	return choice < 0 ? -1 : 0;
}

const struct option_row selection_options[] = {
	{ "select", "EVALUATOR",
	  "choose features on the training rows first:\ncfs, consistency or wrapper",
	  selection_parse_evaluator },
	{ NULL },
};

const struct option_row selection_search_options[] = {
	{ "search", "SEARCH", "for features: greedy, best-first (default) or genetic",
	  parse_search },
	{ "direction", "forward|backward", "start from no feature (default), or from all",
	  parse_direction },
	{ "stale", "N", "steps without gain that end best-first (default 5)", option_count,
	  &settings.search.stale },
	{ "population", "N", "of the genetic search (default 20)", option_several,
	  &settings.search.population },
	{ "generations", "N", "of the genetic search (default 20)", option_count,
	  &settings.search.generations },
	{ "crossover", "P", "chance that two parents are crossed (default 0.6)", option_fraction,
	  &settings.search.crossover },
	{ "mutation", "P", "chance that a feature flips (default 0.033)", option_fraction,
	  &settings.search.mutation },
	{ "wrapper-folds", "K", "folds that rate a subset in the wrapper (default 5)",
	  option_several, &settings.folds },
	{ NULL },
};

struct select_settings *selection_settings(void)
{
	settings.search.seed = common.seed;
	return &settings;
}

int selection_apply(struct recipe *recipe)
{
	if (settings.search.kind == SEARCH_GENETIC && settings.search.backward)
		return err_misuse("the genetic search has no direction; leave out --direction");
	if (!settings.evaluator)
		return search_option ? err_misuse("%s needs --select", search_option) : 0;
	recipe->select = select_for_recipe;
	recipe->select_settings = selection_settings();
	return 0;
}

const char *selection_option_given(void)
{
	return settings.evaluator ? "--select" : search_option;
}
