/* A timing wheel of flow keys: adding and taking cost the same however many wait. */
#pragma once

#include <stdint.h>

#include "maps.h"

#define SCHEDULE_TICK_US 100000
#define SCHEDULE_TICKS 1024 /* a key that is due later than this comes up early */

struct schedule_slot {
	struct flow_key *key;
	size_t first; /* those before it have been taken */
	size_t end;
	size_t capacity;
};

/* All zeroes is an empty schedule. */
struct schedule {
	struct schedule_slot slot[SCHEDULE_TICKS];
	uint64_t tick; /* the earliest that may hold keys */
	size_t count;
};

/* The key comes up in the first tick that starts after `due_us`. */
void schedule_add(struct schedule *schedule, const struct flow_key *key, uint64_t now_us,
		  uint64_t due_us);
/* Moves the earliest keys into `batch`: those that are due, or with `early` any. */
void schedule_take(struct schedule *schedule, uint64_t now_us, bool early,
		   struct maps_batch *batch);
void schedule_clear(struct schedule *schedule);
