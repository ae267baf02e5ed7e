#include "live/dump.h"
#include "base/mem.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/live.h"
#include "live/match.h"

#define TABLE_ROWS 40 /* about a screen */
#define UNSET UINT64_MAX

static struct dump_query query;
static uint64_t limit = UNSET;

static int parse_order(const char *text, void *target)
{
	int order = text_parse_choice(text, dump_order_names);

	query.order = order;
	return order < 0 ? -1 : 0;
}

static int parse_class(const char *text, void *target)
{
	names_add(&query.classes, text);
	return 0;
}

static int parse_match(const char *text, void *target)
{
	static struct policy_exception *matches;

	query.matches = matches = mem_resize(matches, query.match_count + 1, sizeof(*matches));
	return match_parse(text, &matches[query.match_count++]);
}

static int parse_protocol(const char *text, void *target)
{
	int udp = text_parse_choice(text, (const char *const[]){ "tcp", "udp", NULL });

	query.protocol = udp ? PROTOCOL_UDP : PROTOCOL_TCP;
	return udp < 0 ? -1 : 0;
}

static const struct option_row options[] = {
	{ "sort", "KEY", "bytes (default), packets, duration, start or last; greatest first",
	  parse_order },
	{ "limit", "N", "the most flows of each table; 0 for all (default: 40 in a table)",
	  option_whole, &limit, 'n' },
	{ "class", "CLASS", "only flows of this class; repeat it for several", parse_class },
	{ "host", "NET", "only flows with an end in this address or network", parse_match },
	{ "port", "PORT", "only flows with an end on this port or range", parse_match },
	{ "protocol", "tcp|udp", "only flows of this protocol", parse_protocol },
	{ NULL },
};

static int run(const struct option_words *operands)
{
	const struct rows_layout *layout = live_layout();

	query.limit = limit != UNSET ? limit : common.format == SHEET_TABLE ? TABLE_ROWS : 0;
	return layout ? dump_print(operands->count ? operands->word[0] : NULL, &query, layout) : -1;
}

const struct command dump_command = {
	.name = "dump",
	.usage = "[IFACE] [OPTION]...",
	.summary = "List the open flows in the kernel's table, with their class so far",
	.examples = "  flowbpf dump eth0\n"
		    "  flowbpf dump --class quic --host 192.0.2.0/24 --sort start -n 10\n"
		    "  flowbpf dump eth0 --format csv --features all\n",
	.options = COMMAND_OPTIONS(options, live_feature_options, common_format_options,
				   common_anonymize_options),
	.max_operands = 1,
	.run = run,
};
