#include <unistd.h>

#include "base/err.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/input.h"
#include "export/listing.h"
#include "meter/feature.h"

static int list_flows(const struct input *input)
{
	struct capture_list captures = { 0 };
	struct names columns = { 0 };
	const struct listing listing = {
		&captures, input->meter, { common.format, &columns }, STDOUT_FILENO, common.ipfix
	};
	int result = feature_expand(input->features ?: "paper", &columns);

	result = result ?: input_list_captures(input, &captures);
	result = result ?: listing_write(&listing);
	capture_list_free(&captures);
	names_free(&columns);
	return result;
}

static int run(const struct option_words *operands)
{
	struct input input;

	if (input_from_options(&input))
		return -1;
	if (input.table_count)
		return err_misuse("a table holds flows already; give captures with --pcap");
	if (input_names_labels(&input) && common.ipfix.collector)
		return err_misuse("--ipfix does not carry labels; classify sends classes");
	if (input_names_labels(&input))
		return input_export(&input, common.format, STDOUT_FILENO);
	return list_flows(&input);
}

static void print_more_help(FILE *out)
{
	fputs("\nWithout a label option, the default features are the paper's 22.\n", out);
}

const struct command flows_command = {
	.name = "flows",
	.usage = "--pcap [LABEL=]PATH... [OPTION]...",
	.summary = "List the flows of captures, with their features",
	.examples =
		"  flowbpf flows --pcap traffic.pcap\n"
		"  flowbpf flows --pcap rotated/ --stream --features all --format csv > flows.csv\n"
		"  flowbpf flows --pcap traffic.pcap --label-by port --format arff > flows.arff\n"
		"  tcpdump -i eth0 -U -w - | flowbpf flows --pcap - --format json\n",
	.options = COMMAND_OPTIONS(input_options, input_feature_options, input_label_options,
				   common_format_options, common_meter_options,
				   common_capture_options, common_ipfix_options,
				   common_anonymize_options, common_threads_options),
	.print_more_help = print_more_help,
	.run = run,
};
