/* A flow as the meters hand it on, the same from a capture and from the kernel. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "flow.h"

struct record {
	struct flow_key key;
	struct flow flow;
	int64_t epoch_us; /* add it to the flow's times for Unix time; 0 from a capture */
	/*
	 * From a capture: the flow as it stood at each of offline_settings.stages that it reached,
	 * in order. Valid as long as the record is.
	 */
	const struct flow *stage;
	uint32_t stage_count;
	uint32_t capture; /* the place in the capture_list of the file where the flow began */
};

/* A class for a record. */
struct record_answer {
	const char *name; /* NULL for none */
	float confidence;
};

/* Takes a batch of records, which last until it returns. A failure stops the meter. */
typedef int (*record_handler)(void *context, const struct record *records, size_t count);

/* The paper's rule for training: a packet in each direction and one byte of payload. */
static inline bool record_is_complete(const struct record *record)
{
	return record->flow.side[0].packets && record->flow.side[1].packets &&
	       record->flow.segments;
}
