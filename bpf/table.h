/*
 * Exclusive access to a flow.
 *
 * flow.lock holds a tag of the flow's key while the flow is free, and 0 otherwise. An entry is
 * inserted locked and deleted locked. So one compare-and-swap takes the lock and also proves that
 * the entry is complete, alive and still this key's, although the kernel reuses a deleted entry at
 * once. It costs a fraction of bpf_spin_lock(), and its holder may call functions. Every holder
 * runs with softirqs off, so none can be interrupted by a waiter on its own CPU.
 */
#pragma once

#include <linux/errno.h>

#include "state.h"

/* The most that bpf_loop() allows: over 0.1 s, enough to outlast a descheduled virtual CPU. */
#define TABLE_ATTEMPTS (1 << 23)
/* Each CPU's stock of entries is refilled by an interrupt, within microseconds of running low. */
#define TABLE_REFILL_ATTEMPTS 64
/* A flood sends one packet a flow, or a few; a one-way stream sends more, and is spared. */
#define TABLE_UNANSWERED_PACKETS 3

enum table_result {
	TABLE_BUSY,
	TABLE_TAKEN,
	TABLE_CREATED,
	TABLE_FULL,
};

static const struct flow table_blank;

INLINE __u32 table_tag(const struct flow_key *key)
{
	const __u64 odd = 0x9e3779b97f4a7c15;
	__u64 mix = wire_load(wire_long, key->port);

	mix = mix * odd + key->address[0].words[0];
	mix = mix * odd + key->address[1].words[0];
	mix = mix * odd + (key->address[0].words[1] ^ key->address[0].words[1] >> 32);
	mix = mix * odd + (key->address[1].words[1] ^ key->address[1].words[1] >> 32);
	return mix * odd >> 32 | 1;
}

INLINE bool table_lock(struct flow *flow, __u32 tag)
{
	return __sync_val_compare_and_swap(&flow->lock, tag, 0) == tag;
}

INLINE void table_unlock(struct flow *flow, __u32 tag)
{
#ifdef STORES_ARE_ORDERED
	barrier();
	*(volatile __u32 *)&flow->lock = tag;
#else
	__sync_lock_test_and_set(&flow->lock, tag);
#endif
}

struct table_claim {
	struct flow_key key;
	__u32 tag;
	enum table_result result;
};

static long table_attempt(__u32 attempt, struct table_claim *claim)
{
	struct flow *flow = bpf_map_lookup_elem(&flowbpf_flows, &claim->key);

	if (flow) {
		if (!table_lock(flow, claim->tag))
			return 0;
		claim->result = TABLE_TAKEN;
		return 1;
	}
	switch ((int)bpf_map_update_elem(&flowbpf_flows, &claim->key, &table_blank, BPF_NOEXIST)) {
	case 0:
		claim->result = TABLE_CREATED;
		return 1;
	case -EEXIST:
	case -EBUSY:
		return 0;
	case -ENOMEM:
		claim->result = TABLE_FULL;
		return attempt >= TABLE_REFILL_ATTEMPTS;
	default:
		claim->result = TABLE_FULL;
		return 1;
	}
}

/* Locks the key's entry, waiting for it or creating it as needed. */
GLOBAL enum table_result table_claim(const struct flow_key *key, __u32 tag)
{
	struct table_claim claim = { .tag = tag, .result = TABLE_BUSY };

	if (!key)
		return TABLE_BUSY;
	claim.key = *key;
	bpf_loop(TABLE_ATTEMPTS, table_attempt, &claim, 0);
	return claim.result;
}

/* A TCP flow whose client has sent its SYN alone is unanswered too, by the client. */
INLINE bool table_is_unanswered(const struct flow *flow)
{
	__u64 first = flow->side[0].packets, second = flow->side[1].packets;

	if (flow->history & FLOW_ANSWERED)
		return false;
	if (!first || !second)
		return first + second <= TABLE_UNANSWERED_PACKETS;
	return flow_has_handshake(flow) && !flow->segments && (flow->forward ? second : first) == 1;
}
