/* Meters capture files with the kernel's own parser and flow update, and hands on the records. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "capture/list.h"
#include "meter/fate.h"
#include "meter/record.h"

#define OFFLINE_DEFAULT_MAX_FLOWS 4000000 /* 1.6 GB; a minute of a busy backbone link has half */

/* All zeroes gives the defaults. */
struct offline_settings {
	uint64_t timeout_us;
	bool keep_offload; /* count aggregates as captured */
	bool decap;
	bool stream;	    /* the captures are one stream, in the order of their first packets */
	const char *filter; /* a libpcap expression */
	uint32_t max_flows; /* open at once */
	uint64_t active_us; /* cuts interim records this often, which are FLOW_OPEN; or 0 */
	uint32_t threads;
	const uint32_t *stages; /* rising payload segment numbers: see record.stage */
	size_t stage_count;
};

/*
 * Calls come one at a time, in an order that depends on the captures alone. The records of a batch
 * share one record.capture. Unless the captures are a stream, that number never falls.
 */
struct offline_consumer {
	record_handler handle;
	int (*idle)(void *context); /* optional: a pipe has run dry, so flush what is written */
	void *context;
};

struct offline_totals {
	uint64_t captures;
	uint64_t damaged; /* captures that could not be read to their end */
	uint64_t flows;
	uint64_t evicted; /* flows ended early at max_flows */
	uint64_t packets; /* the sum of `outcome` */
	uint64_t outcome[FATE_COUNT];
};

/*
 * A damaged or cut-off capture yields the flows before the fault, the other captures are still
 * read, and then the call fails. `totals` is filled in either way.
 */
int offline_meter(const struct capture_list *captures, const struct offline_settings *settings,
		  const struct offline_consumer *consumer, struct offline_totals *totals);

/* Accounts for every packet, on standard error. */
void offline_print_totals(const struct offline_totals *totals);
