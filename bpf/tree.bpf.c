/* Linked last into each object, so that a compiled tree can take the place of its last function. */
#include "statistic.h"
#include "tree_call.h"

__u64 flowbpf_deviation(__u64 count, __u64 sum, __u64 squares_low, __u64 squares_high)
{
	return statistic_deviation(count, sum, (struct wide){ squares_low, squares_high });
}

int flowbpf_tree(const struct flow *flow, __u32 slot)
{
	return 0;
}
