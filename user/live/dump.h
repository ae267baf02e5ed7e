/* The open flows of a table: chosen, sorted and given their class so far. */
#pragma once

#include "live/remote.h"
#include "output/rows.h"

enum dump_order {
	DUMP_BY_BYTES,
	DUMP_BY_PACKETS,
	DUMP_BY_DURATION,
	DUMP_BY_START, /* newest first */
	DUMP_BY_LAST,  /* most lately active first */
};

/* By enum dump_order, ended by NULL. */
extern const char *const dump_order_names[];

/* A flow must pass each filter that is set. */
struct dump_query {
	enum dump_order order;
	size_t limit; /* 0 for none */
	uint8_t protocol;
	struct names classes;			/* any of them */
	const struct policy_exception *matches; /* all of them */
	size_t match_count;
};

/* Streams the open flows that pass the filters, in no order. */
int dump_scan(const struct remote *remote, const struct judge *judge,
	      const struct dump_query *query, record_handler handle, void *context);

/* Prints the flows of one interface, or with NULL of each in turn. Adds its own extra columns. */
int dump_print(const char *interface, const struct dump_query *query,
	       const struct rows_layout *layout);
