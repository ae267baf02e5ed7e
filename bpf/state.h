/* The datapath's maps and load-time settings. */
#pragma once

#include <linux/bpf.h>

#include "fragment.h"
#include "maps.h"

#include <bpf/bpf_helpers.h>

const volatile bool bare_ip;	  /* the interface has no Ethernet header */
const volatile bool replay_clock; /* take the time from maps_state.replay_us */

/*
 * Every open flow of the interface, and those that linger after their end. Entries come from the
 * slab: memory follows the flows, and its large pages make lookups faster than preallocated ones.
 */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, struct flow_key);
	__type(value, struct flow);
} flowbpf_flows SEC(".maps");

/* New entries and finished flows, on their way to the daemon. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} flowbpf_events SEC(".maps");

/* The ports of fragmented datagrams. A fragment whose entry was evicted is counted as such. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, struct flow_key);
	__type(value, struct fragment_ports);
} flowbpf_frags SEC(".maps");

#define ARRAY_MAP(name, kind, entries, flags, value_type) \
	struct {                                          \
		__uint(type, kind);                       \
		__uint(max_entries, entries);             \
		__uint(map_flags, flags);                 \
		__type(key, __u32);                       \
		__type(value, value_type);                \
	} name SEC(".maps")

typedef char class_name[MAPS_CLASS_NAME_SIZE];

struct state_timer {
	struct bpf_timer timer;
};

/* Settings, and all that a later flowbpf needs in order to adopt or remove the datapath. */
ARRAY_MAP(flowbpf_state, BPF_MAP_TYPE_ARRAY, 1, BPF_F_MMAPABLE, struct maps_state);
/* The policy in force, and the one before or after it. */
ARRAY_MAP(flowbpf_policy, BPF_MAP_TYPE_ARRAY, 2, 0, struct policy);
/* The name of each class id. Ids are never reused, so a verdict keeps its meaning over reloads. */
ARRAY_MAP(flowbpf_classes, BPF_MAP_TYPE_ARRAY, POLICY_MAX_CLASSES, 0, class_name);
/* What was not metered, and the table's turnover. */
ARRAY_MAP(flowbpf_counts, BPF_MAP_TYPE_PERCPU_ARRAY, 1, 0, struct maps_counts);
/* Metered traffic, by class and outcome. */
ARRAY_MAP(flowbpf_tally, BPF_MAP_TYPE_PERCPU_ARRAY, MAPS_TALLIES, 0, struct maps_tally);
/* The flows that the daemon asks the reaper to check. */
ARRAY_MAP(flowbpf_batch, BPF_MAP_TYPE_ARRAY, 1, BPF_F_MMAPABLE, struct maps_batch);
/* Starts the reaper. */
ARRAY_MAP(flowbpf_timer, BPF_MAP_TYPE_ARRAY, 1, 0, struct state_timer);

INLINE void *state_entry(void *map, __u32 index)
{
	return bpf_map_lookup_elem(map, &index);
}

#define state_count(field, amount)                                            \
	do {                                                                  \
		struct maps_counts *counts = state_entry(&flowbpf_counts, 0); \
		if (counts)                                                   \
			counts->field += (amount);                            \
	} while (0)

INLINE __u32 state_generation(const struct maps_state *state)
{
	return *(const volatile __u32 *)&state->generation;
}

INLINE const struct policy *state_policy(__u32 generation)
{
	return state_entry(&flowbpf_policy, generation & 1);
}

/* The boot clock never steps, and a suspended machine's flows age as they should. */
INLINE __u64 state_now_us(const struct maps_state *state)
{
	return replay_clock ? state->replay_us : bpf_ktime_get_boot_ns() / 1000;
}
