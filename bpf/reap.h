/* The harvester's half in the kernel: ends, reports and deletes flows under their locks. */
#pragma once

#include <linux/time.h>

#include "events.h"
#include "table.h"
#include "verdict.h"

#define REAP_RETRY_US 50000

/* A dropped conversation that lost its entry would come back as mid-stream, and pass. */
INLINE bool reap_is_expendable(const struct flow *flow)
{
	return table_is_unanswered(flow) ||
	       (flow->end != FLOW_OPEN && flow->verdict.outcome != POLICY_DROP);
}

/*
 * Cuts an interim record if one is due, and returns when the next one is. A flow that has long been
 * quiet and is about to time out is left to do so, or every short UDP flow would send two records.
 */
INLINE __u64 reap_interim(const struct flow_key *key, struct flow *flow,
			  const struct maps_batch *batch, __u64 deadline_us)
{
	__u64 half_us = batch->active_us / 2;

	if (batch->now_us >= meter_interim_due_us(flow, batch->active_us)) {
		if (flow_last_us(flow) + half_us < batch->now_us &&
		    deadline_us < batch->now_us + half_us)
			return deadline_us;
		if (meter_has_unexported(flow) && !events_report(key, flow, false))
			return batch->now_us + REAP_RETRY_US;
		meter_mark_exported(flow, batch->now_us);
	}
	return meter_interim_due_us(flow, batch->active_us);
}

/* When to check a locked flow again, or 0 once it is done with. */
INLINE __u64 reap_flow(const struct flow_key *key, struct flow *flow,
		       const struct maps_batch *batch, __u64 timeout_us)
{
	__u64 due_us = lifecycle_deadline_us(flow, timeout_us), hold_us;
	bool all = batch->reaping == MAPS_REAP_ALL;
	bool forced = all || (batch->reaping == MAPS_REAP_EXPENDABLE && reap_is_expendable(flow));

	if (flow->end == FLOW_OPEN && batch->now_us > due_us) {
		flow->end = FLOW_END_TIMEOUT;
	} else if (flow->end == FLOW_OPEN && forced) {
		flow->end = all ? FLOW_END_STOP : FLOW_END_EVICTED;
		state_count(evicted, !all);
	}
	if (flow->end == FLOW_OPEN) {
		__u64 interim_us =
			batch->active_us ? reap_interim(key, flow, batch, due_us) : due_us;

		return interim_us < due_us ? interim_us : due_us;
	}
	if (!flow->reported && !events_report(key, flow, false))
		return batch->now_us + REAP_RETRY_US;
	hold_us = policy_hold_until_us(flow);
	if (!lifecycle_is_closed(flow) || hold_us > due_us)
		due_us = hold_us;
	return forced || batch->now_us > due_us ? 0 : due_us;
}

GLOBAL int reap_check(__u32 index)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);
	struct maps_batch *batch = state_entry(&flowbpf_batch, 0);
	struct maps_check *check;
	struct flow *flow;
	__u32 tag;

	if (!state || !batch)
		return 0;
	check = &batch->check[index % MAPS_BATCH];
	check->finding = MAPS_GONE;
	flow = bpf_map_lookup_elem(&flowbpf_flows, &check->key);
	if (!flow)
		return 0;
	tag = table_tag(&check->key);
	if (!table_lock(flow, tag)) {
		check->finding = MAPS_SETTLED;
		check->due_us = batch->now_us + REAP_RETRY_US;
		return 0;
	}
	verdict_refresh(&check->key, flow, state_generation(state));
	check->due_us = reap_flow(&check->key, flow, batch, state->rules.timeout_us);
	/* A table that is about to go is freed far faster whole than an entry at a time. */
	if (check->due_us || batch->reaping != MAPS_REAP_ALL) {
		if (!check->due_us && !bpf_map_delete_elem(&flowbpf_flows, &check->key)) {
			state_count(deleted, 1);
			return 0;
		}
		check->finding = reap_is_expendable(flow) ? MAPS_EXPENDABLE : MAPS_SETTLED;
	}
	table_unlock(flow, tag);
	return 0;
}

/* Takes no lock, so the cache misses of neighbouring checks overlap. */
INLINE void reap_prefetch(const struct maps_check *check)
{
	const volatile __u8 *flow = bpf_map_lookup_elem(&flowbpf_flows, &check->key);

	for (__u32 at = 0; flow && at < sizeof(struct flow); at += 64)
		(void)flow[at + 8];
}

static int reap_batch(void *map, __u32 *key, struct state_timer *timer)
{
	struct maps_batch *batch = state_entry(&flowbpf_batch, 0);

	if (!batch)
		return 0;
	for (__u32 i = 0; i < MAPS_BATCH && i < batch->count; i++)
		reap_prefetch(&batch->check[i]);
	for (__u32 i = 0; i < MAPS_BATCH && i < batch->count; i++)
		reap_check(i);
	__sync_lock_test_and_set(&batch->pending, false);
	return 0;
}

/*
 * The batch runs in a timer, which is a softirq. Before Linux 6.3 a test run leaves softirqs on,
 * and a packet could interrupt the reaper and then wait in vain for the lock that it holds.
 */
INLINE long reap_start(void)
{
	struct state_timer *entry = state_entry(&flowbpf_timer, 0);

	if (!entry)
		return -ENOENT;
	bpf_timer_init(&entry->timer, &flowbpf_timer, CLOCK_MONOTONIC);
	return bpf_timer_set_callback(&entry->timer, reap_batch)
		       ?: bpf_timer_start(&entry->timer, 0, 0);
}
