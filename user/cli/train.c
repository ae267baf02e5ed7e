#include "base/mem.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/input.h"
#include "cli/recipe.h"
#include "cli/selection.h"
#include "learn/model_text.h"

static const char *learner_name = "c45";
static const char *output;

static const struct option_row options[] = {
	{ "output", "MODEL", "the file to write, or - for standard output", option_text, &output,
	  'o' },
	{ "algo", "LEARNER", "one of the learners below (default c45)", option_text,
	  &learner_name },
	{ NULL },
};

static int train(const struct recipe *recipe, const struct input *input)
{
	struct input_data loaded;
	struct model *model;
	int result;

	if (input_check_output(input, output) || recipe_load_input(recipe, input, &loaded))
		return -1;
	input_note_classes(&loaded.data);
	if (loaded.data.classes.count == 1)
		err_note("warning: there is a single class, so the model always answers '%s'",
			 loaded.data.classes.name[0]);
	model = recipe_train(recipe, &loaded);
	input_data_free(&loaded);
	result = model ? model_save(model, output) : -1;
	if (!result)
		model_text_note(model);
	model_free(model);
	return result;
}

static int run(const struct option_words *operands)
{
	struct recipe recipe;
	struct input input;

	if (input_from_options(&input))
		return -1;
	if (!output)
		return err_misuse("no file for the model; give -o MODEL");
	return recipe_one_from_options(learner_name, &input, &recipe) ?: train(&recipe, &input);
}

const struct command train_command = {
	.name = "train",
	.usage = "INPUT [OPTION]... -o MODEL",
	.summary = "Train a model on labelled captures or tables",
	.examples =
		"  flowbpf train --pcap traffic.pcap -o model.json\n"
		"  flowbpf train --pcap zoom=calls/ web=browsing.pcap --algo forest -o model.json\n"
		"  flowbpf train --pcap traffic.pcap --at 2,4,8 --max-depth 10 -o kernel.json\n"
		"  flowbpf train --table flows.csv --param min-leaf=5 -o model.json\n",
	.options =
		COMMAND_OPTIONS(input_options, options, recipe_basic_options, recipe_options,
				selection_options, selection_search_options, input_feature_options,
				input_label_options, common_meter_options, common_capture_options,
				common_seed_options, common_threads_options),
	.print_more_help = learner_print_help,
	.run = run,
};
