/* Where the daemon sends records. A sink must never keep it waiting. */
#pragma once

#include "export/outbox.h"
#include "meter/record.h"

struct sink_batch {
	const char *interface;	      /* of a tap: its ports, joined by '+' */
	uint32_t ifindex;	      /* of the first */
	const struct record *records; /* an interim one has a flow.end of FLOW_OPEN */
	const struct record_answer *answers;
	size_t count;
};

/* A sink starts with this. A failure of any call makes the daemon detach and exit. */
struct sink {
	const char *name; /* of its counters in `status` */
	struct outbox *outbox;
	int (*write)(struct sink *sink, const struct sink_batch *batch);
	/* After each round of harvesting, at least ten times a second. */
	int (*flush)(struct sink *sink);
	/* Optional: on SIGHUP. Where no sink has it, SIGHUP ends the daemon as SIGTERM does. */
	int (*reopen)(struct sink *sink);
	/* Writes all that is left, and frees the sink. After a failure, no lone header. */
	int (*close)(struct sink *sink, bool failed);
	struct sink *next;
};
