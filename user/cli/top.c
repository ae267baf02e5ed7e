#include "top/top.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"

static struct top_settings settings = { .interval_us = US_PER_SECOND };

static int parse_order(const char *text, void *target)
{
	int order = text_parse_choice(text, ranking_order_names);

	settings.order = order;
	return order < 0 ? -1 : 0;
}

static const struct option_row options[] = {
	{ "interval", "SECONDS", "between looks at the table (default 1)", option_seconds,
	  &settings.interval_us },
	{ "sort", "rate|bytes|packets|duration|class", "the order of flows (default rate)",
	  parse_order },
	{ "filter", "WORDS",
	  "only flows with each word in their class, protocol,\n"
	  "address or :port, and with no !word",
	  option_text, &settings.filter },
	{ NULL },
};

static int run(const struct option_words *operands)
{
	settings.interface = operands->count ? operands->word[0] : NULL;
	return top_run(&settings);
}

const struct command top_command = {
	.name = "top",
	.usage = "[IFACE] [OPTION]...",
	.summary = "Watch the throughput of each class and the busiest flows",
	.examples = "  flowbpf top\n"
		    "  flowbpf top eth0 --sort bytes --filter 'tls !:8443'\n",
	.options = COMMAND_OPTIONS(options, common_anonymize_options),
	.max_operands = 1,
	.run = run,
};
