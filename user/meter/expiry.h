/*
 * Finds the flows of a table that have gone quiet, at a cost that follows the flows and not the
 * packets: a timer wheel, whose timers are left alone by packets and checked when they fire.
 *
 * Packets apply the timeout themselves, so this only frees memory and makes rows prompt. The wheel
 * turns by the forward steps of the capture's clock, wherever that clock jumps to.
 */
#pragma once

#include <stdint.h>

#include "meter/table.h"

/* The slots that the longest wait spans. One turn of as many again must not reach them. */
#define EXPIRY_SPAN 254
#define EXPIRY_SLOTS 512

struct expiry_slot {
	uint32_t *number; /* stale where the entry's `due` is another slot */
	size_t count;
	size_t capacity;
};

/* Is told of a flow, which is then removed. */
typedef void (*expiry_handler)(void *context, uint32_t number, enum flow_end end);

struct expiry {
	struct table *table;
	expiry_handler handler;
	void *context;
	uint64_t timeout_us;
	uint64_t slot_us;
	uint64_t clock_us;
	uint32_t now; /* the latest slot that fired */
	struct expiry_slot slots[EXPIRY_SLOTS];
};

void expiry_init(struct expiry *expiry, struct table *table, uint64_t timeout_us,
		 expiry_handler handler, void *context);
/* Forgets every flow. It is also all that is needed to free the wheel. */
void expiry_clear(struct expiry *expiry);

/* Call the first once a new entry has its first packet, and the second when a flow closes. */
void expiry_watch(struct expiry *expiry, uint32_t number);
void expiry_hasten(struct expiry *expiry, uint32_t number);

/* Removes what has timed out, given the range of times of the packets since the last call. */
void expiry_advance(struct expiry *expiry, uint64_t earliest_us, uint64_t latest_us);
/* Removes `count` flows, no more than the table holds, the quietest first. */
void expiry_evict(struct expiry *expiry, uint32_t count);
