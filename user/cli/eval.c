#include <unistd.h>

#include "base/mem.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/input.h"
#include "cli/model.h"
#include "cli/recipe.h"
#include "cli/selection.h"
#include "eval/compare.h"

#define DEFAULT_FOLDS 10

static const char *learner_names;
static uint32_t folds;
static bool by_capture;
static bool details;

static const struct option_row options[] = {
	{ "algo", "LEARNER,...|all", "the learners to compare (default c45)", option_text,
	  &learner_names },
	{ "folds", "K", "folds of the cross-validation (default 10)", option_several, &folds },
	{ "by-capture", NULL, "keep each capture on one side of every fold", option_flag,
	  &by_capture },
	{ "details", NULL, "print classes and confusions for several learners too", option_flag,
	  &details },
	{ NULL },
};

static int finish(int result, struct report *report)
{
	if (!result)
		result = report_write(report, common.format, details || report->count == 1,
				      STDOUT_FILENO);
	compare_free(report);
	return result;
}

static int compare(const struct recipe *recipes, size_t count, const struct input *input,
		   const struct input *test_input)
{
	struct input_data train, test = { 0 };
	const struct input_request request = { &train.data.features, &train.data.classes,
					       .stages = recipes->at,
					       .stage_count = recipes->stage_count };
	const struct comparison comparison = {
		recipes,   count, &train, test_input ? &test : NULL, folds ?: DEFAULT_FOLDS,
		by_capture
	};
	struct report report;
	int result;

	if (recipe_load_input(recipes, input, &train))
		return -1;
	result = test_input && input_load(test_input, &request, &test) ? err_prefix("the test set")
								       : 0;
	if (!result)
		result = finish(compare_recipes(&comparison, &report), &report);
	input_data_free(&train);
	input_data_free(&test);
	return result;
}

static int evaluate_learners(const struct input *input, const struct input *test_input)
{
	struct recipe *recipes;
	size_t count;
	int result;

	if (test_input && (folds || by_capture))
		return err_misuse("give a test set or folds, not both");
	selection_settings()->by_group = by_capture;
	recipes = recipe_from_options(learner_names ?: "c45", input, &count);
	result = recipes ? compare(recipes, count, input, test_input) : -1;
	free(recipes);
	return result;
}

static int try_model(const struct model *model, const struct input *input)
{
	uint32_t at[FLOW_EARLY_SEGMENTS];
	const struct input_request request = {
		&model->features, &model->classes, .stages = at,
		.stage_count = input->table_count ? 0 : model_list_stages(model, at)
	};
	struct input_data test;
	struct report report;
	int result;

	if (input_load(input, &request, &test))
		return -1;
	recipe_sample(&test);
	result = finish(compare_model(model, &test, at, &report), &report);
	input_data_free(&test);
	return result;
}

static int evaluate_model(struct input *input, const struct input *test_input)
{
	const char *idle = learner_names     ? "--algo"
			   : folds	     ? "--folds"
			   : by_capture	     ? "--by-capture"
			   : test_input	     ? "a second test set"
			   : input->features ? "--features"
					     : recipe_option_given();
	struct model *model;
	int result;

	if (idle)
		return err_misuse(
			"--model tests a trained model on the whole input, so leave out %s", idle);
	model = model_from_options(&input->meter);
	result = model ? try_model(model, input) : -1;
	model_free(model);
	return result;
}

static int run(const struct option_words *operands)
{
	struct input input, test_input;
	int no_test;

	if (input_from_options(&input))
		return -1;
	no_test = input_from_test_options(&test_input);
	if (no_test < 0)
		return -1;
	if (model_option)
		return evaluate_model(&input, no_test ? NULL : &test_input);
	return evaluate_learners(&input, no_test ? NULL : &test_input);
}

const struct command eval_command = {
	.name = "eval",
	.usage = "INPUT [--algo LEARNER,... | --model MODEL] [OPTION]...",
	.summary = "Measure learners by cross-validation, or a model on labelled flows",
	.examples = "  flowbpf eval --pcap captures/ --by-capture\n"
		    "  flowbpf eval --table flows.csv --algo c45,nbd,forest --per-class 1000\n"
		    "  flowbpf eval --table monday.csv --test-table tuesday.csv --format json\n"
		    "  flowbpf eval --pcap new.pcap --model model.json\n",
	.options = COMMAND_OPTIONS(
		input_options, options, model_options, input_test_options, recipe_basic_options,
		recipe_options, selection_options, selection_search_options, input_feature_options,
		input_label_options, common_format_options, common_meter_options,
		common_capture_options, common_seed_options, common_threads_options),
	.print_more_help = learner_print_help,
	.run = run,
};
