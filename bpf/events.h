/* Sends new keys and finished flows to the daemon. Nothing is lost when the ring is full. */
#pragma once

#include "state.h"

/*
 * Room for an event, or NULL. The daemon polls, and is woken only as a backlog builds up. An event
 * that `can_wait` in the table leaves the last quarter of the ring to those that cannot.
 */
INLINE void *events_reserve(__u32 size, bool can_wait, __u64 *flags)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);
	__u64 backlog = bpf_ringbuf_query(&flowbpf_events, BPF_RB_AVAIL_DATA);

	if (!state)
		return NULL;
	*flags = state->wake_bytes - backlog <= size + BPF_RINGBUF_HDR_SZ ? BPF_RB_FORCE_WAKEUP
									  : BPF_RB_NO_WAKEUP;
	if (can_wait && backlog >= state->ring_bytes / 4 * 3)
		return NULL;
	return bpf_ringbuf_reserve(&flowbpf_events, size, 0);
}

INLINE void events_announce(const struct flow_key *key)
{
	__u64 flags;
	struct flow_key *event = events_reserve(sizeof(*event), true, &flags);

	if (event) {
		*event = *key;
		bpf_ringbuf_submit(event, flags);
	} else {
		state_count(deferred, 1);
	}
	state_count(created, 1);
}

/* Reports a locked flow; an open one makes an interim record. Returns whether there was room. */
GLOBAL int events_report(const struct flow_key *key, struct flow *flow, bool can_wait)
{
	struct maps_record *record;
	__u64 flags;

	if (!key || !flow)
		return false;
	record = events_reserve(sizeof(*record), can_wait, &flags);
	if (!record) {
		state_count(deferred, 1);
		return false;
	}
	record->key = *key;
	record->flow = *flow;
	bpf_ringbuf_submit(record, flags);
	flow->reported = flow->end != FLOW_OPEN;
	return true;
}
