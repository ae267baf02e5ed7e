/* The first step of offline metering: goes through the captures and sends on their packets. */
#pragma once

#include "base/relay.h"
#include "meter/offline.h"

/* What reading came to. */
struct reader_result {
	struct offline_totals totals; /* captures, and the packets that were not sent on */
	char *failure;		      /* owned, or NULL */
	bool misuse;
};

/* Sends a struct packet_batch at a time to `packets`. */
void reader_run(const struct capture_list *captures, const struct offline_settings *settings,
		struct relay *packets, struct reader_result *result);
