/* What passes between the steps of offline metering: reading, tracking flows, and the consumer. */
#pragma once

#include <stdint.h>

#include "meter/record.h"
#include "packet.h"

/* Large enough to make a hand-over cheap, and small enough to stay in the cache. */
#define BATCH_PACKETS 1024
#define BATCH_RECORDS 512

/* What follows the packets of a batch. */
enum batch_event {
	BATCH_MORE,
	BATCH_CLOCK, /* no later packet is expected before `earliest_us` */
	BATCH_END,   /* of a capture, or of the stream, at `latest_us` */
};

struct batch_packet {
	struct packet packet; /* parsed and oriented */
	uint32_t hash;
	uint64_t time_us;
};

struct packet_batch {
	struct batch_packet item[BATCH_PACKETS];
	uint32_t count;
	uint32_t capture;
	enum batch_event event;
	bool idle; /* a pipe has run dry */
	uint64_t earliest_us;
	uint64_t latest_us;
};

struct record_batch {
	struct record record[BATCH_RECORDS]; /* each owns its stages */
	uint32_t count;
	bool idle;
};
