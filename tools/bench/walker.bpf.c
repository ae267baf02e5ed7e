/* A tree walked from a BPF array, as published in-kernel classifiers do, beside a compiled one. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "tools/bench/walker.h"
#include "tree_call.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, WALKER_MAX_NODES);
	__type(key, __u32);
	__type(value, struct walker_node);
} nodes SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct flow);
} flows SEC(".maps");

/* Both ways must give the same. */
__u64 sum_of_answers;

GLOBAL int walk(const struct flow *flow)
{
	__s64 features[WALKER_FEATURES] = { 0 };
	__u32 at;

	if (!flow)
		return 0;
	features[0] = flow->protocol;
	for (int i = 0; i < FLOW_SIZES; i++)
		features[1 + i] = flow->size[i];
	for (int i = 0; i < FLOW_BURSTS; i++)
		features[1 + FLOW_SIZES + i] = flow->burst[i];

	at = flow->segments;
	for (int depth = 0; depth <= WALKER_MAX_DEPTH; depth++) {
		const struct walker_node *node = bpf_map_lookup_elem(&nodes, &at);

		if (!node || !node->left)
			return node ? node->answer : 0;
		at = features[node->feature % WALKER_FEATURES] <= node->threshold ? node->left
										  : node->right;
	}
	return 0;
}

GLOBAL int answer_nothing(const struct flow *flow)
{
	return !flow;
}

/* In the datapath a tree reads a flow that has just been updated, and so is in the cache. */
INLINE const struct flow *take_flow(__u32 index)
{
	__u32 soon = index + 4;
	const volatile __u8 *bytes = bpf_map_lookup_elem(&flows, &soon);

	for (__u32 at = 0; bytes && at < sizeof(struct flow); at += 64)
		(void)bytes[at];
	return bpf_map_lookup_elem(&flows, &index);
}

#define EACH_FLOW(name, answer)                                         \
	static long name##_one(__u32 index, void *unused)               \
	{                                                               \
		const struct flow *flow = take_flow(index);             \
                                                                        \
		if (flow)                                               \
			sum_of_answers += TREE_CLASS(answer);           \
		return !flow;                                           \
	}                                                               \
                                                                        \
	SEC("syscall")                                                  \
	int name(void *unused)                                          \
	{                                                               \
		return bpf_loop(WALKER_MAX_FLOWS, name##_one, NULL, 0); \
	}

EACH_FLOW(nothing, answer_nothing(flow))
EACH_FLOW(walked, walk(flow))
EACH_FLOW(compiled, flowbpf_tree(flow, 0))

char LICENSE[] SEC("license") = "GPL";
