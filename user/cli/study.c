#include "base/mem.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/input.h"
#include "cli/recipe.h"
#include "study/files.h"

static struct study_settings settings = { .folds = STUDY_FOLDS,
					  .wrapper_rows = STUDY_WRAPPER_ROWS };
static const char *learner_names;
static const char *report;
static const char *csv;

static const struct option_row options[] = {
	{ "output", "REPORT", "the HTML file to write, or - for standard output", option_text,
	  &report, 'o' },
	{ "csv", "FILE", "where its figures go (default: REPORT-figures.csv)", option_text, &csv },
	{ "algo", "LEARNER,...", "the learners to study (default all)", option_text,
	  &learner_names },
	{ "folds", "K", "folds of each cross-validation (default 10)", option_several,
	  &settings.folds },
	{ "by-capture", NULL, "keep each capture on one side of every test", option_flag,
	  &settings.by_group },
	{ "wrapper-rows", "N", "flows that the wrapper rates subsets on (default 3000)",
	  option_count, &settings.wrapper_rows },
	{ "wrap-slow", NULL, "run the wrapper for the slowest learners too", option_flag,
	  &settings.wrap_slow },
	{ NULL },
};

static int run(const struct option_words *operands)
{
	struct study_settings chosen = settings;
	struct recipe *recipes;
	struct input input;
	int result;

	if (input_from_options(&input))
		return -1;
	if (!report)
		return err_misuse("no file for the report; give -o report.html");
	recipes = recipe_from_options(learner_names ?: "all", &input, &chosen.recipe_count);
	if (!recipes)
		return -1;
	chosen.input = &input;
	chosen.recipes = recipes;
	chosen.vary_all = learner_names;
	chosen.paper = recipe_is_paper();
	chosen.per_class = recipe_per_class() ?: STUDY_PER_CLASS;
	chosen.seed = common.seed;
	result = study_write(&chosen, report, csv);
	free(recipes);
	return result;
}

const struct command study_command = {
	.name = "study",
	.usage = "INPUT [OPTION]... -o REPORT",
	.summary = "Compare all learners and selections on 1,000 flows a class, in an HTML report",
	.examples =
		"  flowbpf study --pcap captures/ --by-capture -o report.html\n"
		"  flowbpf study --table flows.csv --preset paper -o report.html\n"
		"  flowbpf study --table flows.csv --algo c45,forest --per-class 5000 -o report.html\n",
	.options =
		COMMAND_OPTIONS(input_options, options, recipe_basic_options, input_feature_options,
				input_label_options, common_meter_options, common_capture_options,
				common_seed_options, common_threads_options),
	.print_more_help = learner_print_help,
	.run = run,
};
