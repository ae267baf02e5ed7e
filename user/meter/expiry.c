#include "meter/expiry.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "lifecycle.h"

#define LOOK_AHEAD 16

void expiry_init(struct expiry *expiry, struct table *table, uint64_t timeout_us,
		 expiry_handler handler, void *context)
{
	*expiry = (struct expiry){
		.table = table,
		.handler = handler,
		.context = context,
		.timeout_us = timeout_us,
		.slot_us = MAX(timeout_us, LIFECYCLE_LINGER_US) / (EXPIRY_SPAN - 2) + 1,
	};
}

void expiry_clear(struct expiry *expiry)
{
	for (size_t i = 0; i < EXPIRY_SLOTS; i++)
		free(expiry->slots[i].number);
	memset(expiry->slots, 0, sizeof(expiry->slots));
	expiry->clock_us = 0;
}

/* The slots until the flow's deadline has surely passed, from 1 to EXPIRY_SPAN. */
static uint32_t slots_to_wait(const struct expiry *expiry, const struct flow *flow)
{
	uint64_t deadline = lifecycle_deadline_us(flow, expiry->timeout_us) / expiry->slot_us;
	uint64_t now = expiry->clock_us / expiry->slot_us;

	return deadline < now ? 1 : MIN(deadline - now + 1, EXPIRY_SPAN);
}

static void schedule(struct expiry *expiry, uint32_t number, uint32_t wait)
{
	struct table_entry *entry = table_entry(expiry->table, number);
	struct expiry_slot *slot = &expiry->slots[(expiry->now + wait) % EXPIRY_SLOTS];

	entry->due = expiry->now + wait;
	entry->activity = TABLE_QUIET;
	mem_reserve(slot->number, slot->capacity, slot->count + 1);
	slot->number[slot->count++] = number;
}

void expiry_watch(struct expiry *expiry, uint32_t number)
{
	schedule(expiry, number, slots_to_wait(expiry, &table_entry(expiry->table, number)->flow));
}

void expiry_hasten(struct expiry *expiry, uint32_t number)
{
	const struct table_entry *entry = table_entry(expiry->table, number);
	uint32_t wait = slots_to_wait(expiry, &entry->flow);

	if (wait < (uint16_t)(entry->due - expiry->now))
		schedule(expiry, number, wait);
}

static void drop(struct expiry *expiry, uint32_t number, enum flow_end end)
{
	expiry->handler(expiry->context, number, end);
	table_remove(expiry->table, number);
}

/* The entry at a place in slot `due`, or NULL if it has moved on. Prefetches those to come. */
static struct table_entry *visit(const struct expiry *expiry, uint32_t due, size_t at)
{
	const struct expiry_slot *slot = &expiry->slots[due % EXPIRY_SLOTS];
	const struct table *table = expiry->table;
	struct table_entry *entry = table_entry(table, slot->number[at]);

	if (at + LOOK_AHEAD < slot->count) {
		uint32_t hash = table_entry(table, slot->number[at + LOOK_AHEAD / 2])->hash;

		table_prefetch(table_entry(table, slot->number[at + LOOK_AHEAD]), sizeof(*entry));
		__builtin_prefetch(&table->buckets[hash & table->mask]);
	}
	return entry->activity != TABLE_FREE && entry->due == (uint16_t)due ? entry : NULL;
}

/*
 * After the clock steps back, flows that are dated later would never fall due. They go once they
 * have stayed quiet for a whole span of the wheel.
 */
static void fire(struct expiry *expiry, uint32_t due, uint64_t latest_us)
{
	struct expiry_slot *slot = &expiry->slots[due % EXPIRY_SLOTS];

	for (size_t at = 0; at < slot->count; at++) {
		struct table_entry *entry = visit(expiry, due, at);
		uint32_t wait;
		bool ahead;

		if (!entry)
			continue;
		wait = slots_to_wait(expiry, &entry->flow);
		ahead = wait == EXPIRY_SPAN && flow_last_us(&entry->flow) > latest_us;
		if (lifecycle_deadline_us(&entry->flow, expiry->timeout_us) < expiry->clock_us ||
		    (ahead && entry->activity == TABLE_STRANDED)) {
			drop(expiry, slot->number[at], FLOW_END_TIMEOUT);
			continue;
		}
		schedule(expiry, slot->number[at], wait);
		if (ahead)
			entry->activity = TABLE_STRANDED;
	}
	free(slot->number);
	*slot = (struct expiry_slot){ 0 };
}

void expiry_advance(struct expiry *expiry, uint64_t earliest_us, uint64_t latest_us)
{
	uint64_t from = expiry->clock_us / expiry->slot_us, to = earliest_us / expiry->slot_us;
	uint32_t due = expiry->now;

	expiry->clock_us = earliest_us;
	if (to > from)
		expiry->now += MIN(to - from, EXPIRY_SPAN);
	while (due != expiry->now)
		fire(expiry, ++due, latest_us);
}

/* A flow with a packet since it was scheduled gets a second chance. Returns how many went. */
static uint32_t evict_from(struct expiry *expiry, uint32_t due, uint32_t count)
{
	struct expiry_slot *slot = &expiry->slots[due % EXPIRY_SLOTS];
	uint32_t evicted = 0;
	size_t at = 0;

	for (; at < slot->count && evicted < count; at++) {
		const struct table_entry *entry = visit(expiry, due, at);

		if (!entry)
			continue;
		if (entry->activity == TABLE_TOUCHED && entry->flow.end == FLOW_OPEN) {
			schedule(expiry, slot->number[at], EXPIRY_SPAN);
		} else {
			drop(expiry, slot->number[at], FLOW_END_EVICTED);
			evicted++;
		}
	}
	slot->count -= at;
	if (at)
		memmove(slot->number, slot->number + at, slot->count * sizeof(*slot->number));
	return evicted;
}

void expiry_evict(struct expiry *expiry, uint32_t count)
{
	for (uint32_t wait = 1; count && wait <= EXPIRY_SPAN; wait++)
		count -= evict_from(expiry, expiry->now + wait, count);
}
