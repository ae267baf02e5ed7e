/* The entry point of the objects that `flowbpf compile` writes: a struct flow in, an answer out. */
#include "tree_call.h"

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

SEC("syscall")
int flowbpf_decide(const struct flow *context)
{
	struct flow flow = *context;

	return flowbpf_tree(&flow, 0);
}

char LICENSE[] SEC("license") = "GPL";
