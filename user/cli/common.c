#include "cli/common.h"

#include <omp.h>
#include <stdlib.h>

#include "base/text.h"
#include "lifecycle.h"
#include "output/anonymize.h"

#define MAX_THREADS 1024

struct common common = { .seed = 1, .ipfix.active_us = IPFIX_DEFAULT_ACTIVE_US };

/*
 * An idle OpenMP thread spins for milliseconds by default, which on a busy machine makes two
 * threads three times as slow as one. libgomp has only its environment to be told by, and reads
 * that in a constructor of its own.
 */
__attribute__((constructor(101))) static void shorten_spinning(void)
{
	if (!getenv("OMP_WAIT_POLICY"))
		setenv("GOMP_SPINCOUNT", "2000", false);
}

static int parse_format(const char *text, void *target)
{
	int format = text_parse_choice(text, sheet_format_names);

	if (format < 0)
		return -1;
	common.format = format;
	common.format_given = true;
	return 0;
}

static int parse_threads(const char *text, void *target)
{
	uint64_t threads;

	if (text_parse_whole(text, 1, MAX_THREADS, &threads))
		return -1;
	omp_set_num_threads(threads);
	return 0;
}

static int parse_offload(const char *text, void *target)
{
	int keep = text_parse_choice(text, (const char *const[]){ "split", "keep", NULL });

	if (keep < 0)
		return -1;
	common.meter.keep_offload = keep;
	common.offload_given = true;
	return 0;
}

static int parse_key_file(const char *text, void *target)
{
	return anonymize_load(text);
}

const struct option_row common_format_options[] = {
	{ "format", "FORMAT", "table (default), csv, json (one object a line) or arff",
	  parse_format },
	{ 0 },
};

const struct option_row common_threads_options[] = {
	{ "threads", "N", "threads to use (default: one a processor)", parse_threads },
	{ 0 },
};

const struct option_row common_seed_options[] = {
	{ "seed", "N", "seed of every random choice (default 1)", option_whole, &common.seed },
	{ 0 },
};

const struct option_row common_meter_options[] = {
	{ "timeout", "SECONDS", "silence that ends a flow (default: the model's, or 60)",
	  option_seconds, &common.meter.timeout_us },
	{ "offload", "split|keep",
	  "count an offload aggregate as its segments, or whole\n"
	  "(default: the model's, or split)",
	  parse_offload },
	{ "decap", NULL, "meter the flows inside GRE, VXLAN, Geneve, GTP-U and IP-in-IP",
	  option_flag, &common.meter.decap },
	{ 0 },
};

const struct option_row common_capture_options[] = {
	{ "stream", NULL, "join the captures, so that flows span rotated files", option_flag,
	  &common.meter.stream },
	{ "filter", "EXPRESSION", "meter only the packets that match, as in tcpdump", option_text,
	  &common.meter.filter },
	{ "max-flows", "N", "open flows to hold before the quietest end early\n(default 4000000)",
	  option_count, &common.meter.max_flows },
	{ 0 },
};

const struct option_row common_ipfix_options[] = {
	{ "ipfix", "[tcp://]HOST:PORT", "also send the flows to an IPFIX collector, by UDP or TCP",
	  option_text, &common.ipfix.collector },
	{ "active-timeout", "SECONDS", "how often long flows send IPFIX records (default 60)",
	  option_seconds, &common.ipfix.active_us },
	{ 0 },
};

const struct option_row common_anonymize_options[] = {
	{ "anonymize", "KEYFILE", "replace addresses with pseudonyms that keep their prefixes",
	  parse_key_file },
	{ 0 },
};

uint32_t common_threads(void)
{
	return omp_get_max_threads();
}

struct offline_settings common_meter_settings(const struct offline_settings *trained)
{
	struct offline_settings settings = common.meter;

	if (trained) {
		settings.timeout_us = settings.timeout_us ?: trained->timeout_us;
		settings.decap |= trained->decap;
		if (!common.offload_given)
			settings.keep_offload = trained->keep_offload;
	}
	settings.timeout_us = settings.timeout_us ?: LIFECYCLE_DEFAULT_TIMEOUT_US;
	settings.threads = common_threads();
	return settings;
}
