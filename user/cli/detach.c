#include "cli/command.h"
#include "cli/common.h"
#include "cli/live.h"
#include "live/daemon.h"
#include "live/remote.h"

static int run(const struct option_words *operands)
{
	struct station_setup setup = { 0 };
	struct interface interface;
	struct remote remote;
	int result;

	if (interface_find(operands->word[0], &interface))
		return -1;
	if (remote_daemon(&interface)) {
		result = remote_open_attached(&remote, interface.name) ?: remote_detach(&remote);
		remote_close(&remote);
		return result;
	}
	daemon_hold_signals();
	setup.sinks = live_open_sinks();
	return setup.sinks ? daemon_clear(&setup, interface.name) : -1;
}

static void print_more_help(FILE *out)
{
	fputs("\nThe daemon writes the open flows to its own output. If it has died, this command prints\n"
	      "them instead, and only then do its options matter.\n",
	      out);
}

const struct command detach_command = {
	.name = "detach",
	.usage = "IFACE [OPTION]...",
	.summary = "Stop metering an interface, and return once every flow is written",
	.examples = "  flowbpf detach eth0\n",
	.options = COMMAND_OPTIONS(live_output_options, live_feature_options, common_format_options,
				   common_ipfix_options, common_anonymize_options),
	.min_operands = 1,
	.max_operands = 1,
	.print_more_help = print_more_help,
	.run = run,
};
