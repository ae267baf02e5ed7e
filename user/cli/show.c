#include "base/err.h"
#include "base/text.h"
#include "classify/builtin.h"
#include "cli/command.h"
#include "learn/model_text.h"

static bool as_graph;

static int parse_format(const char *text, void *target)
{
	int choice = text_parse_choice(text, (const char *const[]){ "text", "dot", NULL });

	as_graph = choice == 1;
	return choice < 0 ? -1 : 0;
}

static const struct option_row options[] = {
	{ "format", "text|dot", "words (the default), or a c45 model's trees for Graphviz",
	  parse_format },
	{ NULL },
};

static int run(const struct option_words *operands)
{
	struct model *model = builtin_load(operands->word[0]);
	int result = 0;

	if (!model)
		return -1;
	if (!as_graph)
		model_text_print(model, stdout);
	else if (model_tree(model, 0))
		model_text_graph(model, stdout);
	else
		result =
			err_set("only a c45 model can be drawn, and this is %s; leave out --format",
				model->learner->name);
	model_free(model);
	return result;
}

const struct command show_command = {
	.name = "show",
	.usage = "MODEL [--format text|dot]",
	.summary = "Print a model's settings and what it has learnt",
	.examples = "  flowbpf show model.json\n"
		    "  flowbpf show model.json --format dot | dot -Tsvg > tree.svg\n",
	.options = COMMAND_OPTIONS(options),
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
