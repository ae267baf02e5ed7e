#include "live/schedule.h"

#include <sys/param.h>

#include "base/mem.h"

void schedule_add(struct schedule *schedule, const struct flow_key *key, uint64_t now_us,
		  uint64_t due_us)
{
	uint64_t tick = due_us / SCHEDULE_TICK_US + 1;
	struct schedule_slot *slot;

	if (!schedule->count++)
		schedule->tick = now_us / SCHEDULE_TICK_US;
	tick = MIN(MAX(tick, schedule->tick), schedule->tick + SCHEDULE_TICKS - 1);
	slot = &schedule->slot[tick % SCHEDULE_TICKS];
	mem_reserve(slot->key, slot->capacity, slot->end + 1);
	slot->key[slot->end++] = *key;
}

static void empty(struct schedule_slot *slot)
{
	free(slot->key);
	*slot = (struct schedule_slot){ 0 };
}

void schedule_take(struct schedule *schedule, uint64_t now_us, bool early, struct maps_batch *batch)
{
	uint64_t now_tick = now_us / SCHEDULE_TICK_US;

	batch->count = 0;
	for (uint64_t tick = schedule->tick; schedule->count && (early || tick <= now_tick);
	     tick++) {
		struct schedule_slot *slot = &schedule->slot[tick % SCHEDULE_TICKS];

		for (; slot->first < slot->end; schedule->count--) {
			if (batch->count == MAPS_BATCH)
				return;
			batch->check[batch->count++].key = slot->key[slot->first++];
		}
		empty(slot);
		if (tick <= now_tick)
			schedule->tick = tick + 1;
	}
}

void schedule_clear(struct schedule *schedule)
{
	for (int tick = 0; tick < SCHEDULE_TICKS; tick++)
		empty(&schedule->slot[tick]);
	schedule->count = 0;
}
