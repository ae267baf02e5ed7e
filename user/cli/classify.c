#include <unistd.h>

#include "base/err.h"
#include "classify/files.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/input.h"
#include "cli/model.h"

static struct files_output output = { STDOUT_FILENO };
static const char *columns;

static const struct option_row options[] = {
	{ "explain", NULL, "add the tests that led a tree to each answer", option_flag,
	  &output.explain },
	{ "features", "SET|NAME,...", "add these features to the rows of captures", option_text,
	  &columns },
	{ NULL },
};

static int run(const struct option_words *operands)
{
	struct summary summary = { 0 };
	struct model *model;
	struct input input;
	int result;

	if (input_from_options(&input))
		return -1;
	if (input.table_count && common.ipfix.collector)
		return err_misuse("--ipfix needs captures; a table holds no whole flows");
	model = model_from_options(&input.meter);
	if (!model)
		return -1;
	input.features = columns;
	output.format = common.format;
	output.ipfix = common.ipfix;
	result = files_classify(model, &input, &output, &summary);
	if (!result)
		summary_print(&summary);
	summary_free(&summary);
	model_free(model);
	return result;
}

const struct command classify_command = {
	.name = "classify",
	.usage = "INPUT [--model MODEL] [OPTION]...",
	.summary = "Give each flow of captures or tables its class",
	.examples =
		"  flowbpf classify --pcap traffic.pcap --model model.json\n"
		"  flowbpf classify --pcap traffic.pcap --model model.json --explain --format json\n"
		"  flowbpf classify --table flows.csv --model model.json --format csv\n",
	.options =
		COMMAND_OPTIONS(input_options, model_options, options, common_format_options,
				common_meter_options, common_capture_options, common_ipfix_options,
				common_anonymize_options, common_threads_options),
	.run = run,
};
