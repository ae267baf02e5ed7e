#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/text.h"
#include "classify/builtin.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/live.h"
#include "cli/model.h"
#include "cli/policy.h"
#include "export/metrics.h"
#include "live/background.h"
#include "live/daemon.h"

static struct station_setup setup = { .model_fd = -1 };
static bool in_background;
static const char *metrics_endpoint;

static int parse_mode(const char *text, void *target)
{
	int mode = text_parse_choice(text, wiring_mode_names);

	setup.mode = mode;
	return mode < 0 ? -1 : 0;
}

static int parse_max_flows(const char *text, void *target)
{
	uint64_t flows = 0;
	int result = text_parse_whole(text, 1, DATAPATH_MAX_FLOWS, &flows);

	setup.max_flows = flows;
	return result;
}

static int be_verbose(const char *text, void *target)
{
	datapath_be_verbose();
	return 0;
}

static const struct option_row options[] = {
	{ "mode", "auto|xdp|tc",
	  "meter received packets in native XDP or at TC ingress\n"
	  "(default auto: XDP where the driver takes it)",
	  parse_mode },
	{ "tap", NULL, "for mirror ports: promiscuous, ingress only, one table for all",
	  option_flag, &setup.tap },
	{ "max-flows", "N", "the most flows in a table, at 512 bytes each (default 1048576)",
	  parse_max_flows },
	{ "daemon", NULL, "return once metering is live, and run until 'flowbpf detach'",
	  option_flag, &in_background },
	{ "metrics", "[ADDR:]PORT", "serve Prometheus metrics, on loopback unless ADDR is given",
	  option_text, &metrics_endpoint },
	{ "verbose", NULL, "show libbpf's and the verifier's messages", be_verbose },
	{ NULL },
};

static int serve(const struct option_words *interfaces)
{
	struct daemon *daemon;

	daemon_hold_signals();
	if (metrics_endpoint && !(setup.metrics = metrics_open(metrics_endpoint)))
		return -1;
	setup.active_us = common.ipfix.collector ? common.ipfix.active_us : 0;
	setup.sinks = live_open_sinks();
	if (!setup.sinks) {
		metrics_close(setup.metrics);
		return -1;
	}
	daemon = daemon_start(&setup, interfaces->word, interfaces->count);
	if (!daemon)
		return -1;
	if (in_background)
		background_ready();
	return daemon_run(daemon);
}

static int run(const struct option_words *interfaces)
{
	int result = in_background ? background_begin() : 0;
	bool acts;

	if (result)
		return result < 0 ? -1 : 0;
	setup.orders = policy_orders();
	acts = json_array_size(json_object_get(setup.orders, "on"));
	setup.model_fd = policy_open_model(model_option
						   ?: acts ? BUILTIN_KERNEL
							   : BUILTIN_DEFAULT,
					   setup.orders);
	result = setup.model_fd < 0 ? -1 : serve(interfaces);
	file_close(&setup.model_fd);
	json_decref(setup.orders);
	return result;
}

const struct command attach_command = {
	.name = "attach",
	.usage = "IFACE... [OPTION]...",
	.summary = "Meter and classify live traffic, and print flows as they end",
	.examples = "  flowbpf attach eth0\n"
		    "  flowbpf attach eth0 --model model.json --daemon --output flows.csv\n"
		    "  flowbpf attach eth0 --on quic=drop --on ssh=dscp:AF21 --except 10.0.0.0/8\n"
		    "  flowbpf attach eth1 eth2 --tap --format json\n",
	.options =
		COMMAND_OPTIONS(model_options, policy_options, options, live_output_options,
				live_feature_options, common_format_options, common_meter_options,
				common_ipfix_options, common_anonymize_options),
	.min_operands = 1,
	.max_operands = COMMAND_ANY,
	.run = run,
};
