/* The options that several commands share, and their values. */
#pragma once

#include <stdint.h>

#include "cli/options.h"
#include "export/ipfix.h"
#include "meter/offline.h"
#include "output/sheet.h"

struct common {
	enum sheet_format format;
	bool format_given;
	uint64_t seed;
	/* What the user gave, and 0 for the rest: a model's settings then apply. */
	struct offline_settings meter;
	bool offload_given;
	struct ipfix_settings ipfix;
};

extern struct common common;

extern const struct option_row common_format_options[];	   /* --format */
extern const struct option_row common_threads_options[];   /* --threads, which OpenMP obeys too */
extern const struct option_row common_seed_options[];	   /* --seed */
extern const struct option_row common_meter_options[];	   /* --timeout --offload --decap */
extern const struct option_row common_capture_options[];   /* --stream --filter --max-flows */
extern const struct option_row common_ipfix_options[];	   /* --ipfix --active-timeout */
extern const struct option_row common_anonymize_options[]; /* --anonymize, which loads the key */

/* --threads, or else the processors that this process may use. */
uint32_t common_threads(void);

/*
 * Every setting for metering: the user's, else those in `trained` (a model's timeout_us,
 * keep_offload and decap; may be NULL), else the defaults.
 */
struct offline_settings common_meter_settings(const struct offline_settings *trained);
