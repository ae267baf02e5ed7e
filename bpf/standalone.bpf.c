/* The entry point of the objects that `flowbpf compile` writes: a struct flow in, an answer out. */
#include "tree_call.h"

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* A function cannot take the context itself, and the stack has no room for a copy. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct flow);
} flowbpf_input SEC(".maps");

SEC("syscall")
int flowbpf_decide(const struct flow *context)
{
	struct flow *flow = bpf_map_lookup_elem(&flowbpf_input, &(__u32){ 0 });

	if (flow)
		*flow = *context;
	return flowbpf_tree(flow, 0);
}

char LICENSE[] SEC("license") = "GPL";
