#include <unistd.h>

#include "base/mem.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/input.h"
#include "cli/recipe.h"
#include "cli/selection.h"

static const char *learner_name;
static bool by_capture;

static const struct option_row options[] = {
	{ "evaluator", "EVALUATOR", "cfs (default), consistency or wrapper",
	  selection_parse_evaluator },
	{ "algo", "LEARNER", "the learner that the wrapper trains (default c45)", option_text,
	  &learner_name },
	{ "by-capture", NULL, "keep each capture on one side of the wrapper's folds", option_flag,
	  &by_capture },
	{ NULL },
};

static int select_features(const struct select_settings *settings, const struct recipe *recipe,
			   const struct input *input)
{
	struct input_data loaded;
	int result;

	if (recipe_load_input(recipe, input, &loaded))
		return -1;
	result =
		select_report(settings, &recipe->setup, &loaded.data, common.format, STDOUT_FILENO);
	input_data_free(&loaded);
	return result;
}

static int run(const struct option_words *operands)
{
	struct select_settings *settings = selection_settings();
	struct recipe recipe;
	struct input input;

	if (input_from_options(&input))
		return -1;
	settings->evaluator = settings->evaluator ?: &cfs_evaluator;
	settings->by_group = by_capture;
	if (settings->evaluator != &wrapper_evaluator && (learner_name || by_capture))
		return err_misuse("%s needs --evaluator wrapper",
				  learner_name ? "--algo" : "--by-capture");
	return recipe_one_from_options(learner_name ?: "c45", &input, &recipe)
		       ?: select_features(settings, &recipe, &input);
}

const struct command select_command = {
	.name = "select",
	.usage = "INPUT [--evaluator EVALUATOR] [--search SEARCH] [OPTION]...",
	.summary = "Find a small set of features that tells the classes apart",
	.examples =
		"  flowbpf select --pcap captures/\n"
		"  flowbpf select --table flows.csv --evaluator consistency --direction backward\n"
		"  flowbpf select --table flows.csv --evaluator wrapper --algo nbd --search genetic\n",
	.options =
		COMMAND_OPTIONS(input_options, options, selection_search_options,
				recipe_basic_options, input_feature_options, input_label_options,
				common_format_options, common_meter_options, common_capture_options,
				common_seed_options, common_threads_options),
	.print_more_help = learner_print_help,
	.run = run,
};
