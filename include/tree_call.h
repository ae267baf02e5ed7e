/* The two functions at which compiled trees meet the programs that clang builds. */
#pragma once

#include "flow.h"

/* What flowbpf_tree() returns; 0 is no decision. */
#define TREE_ANSWER(class_id, confidence) ((__u32)(confidence) << 16 | (class_id))
#define TREE_CLASS(answer) ((__u16)(answer))
#define TREE_CONFIDENCE(answer) ((__u16)((answer) >> 16))

#ifdef __bpf__
/* Runs the stage for flow->segments, if there is one, of the model in `slot`, 0 or 1. */
int flowbpf_tree(const struct flow *flow, __u32 slot);
__u64 flowbpf_deviation(__u64 count, __u64 sum, __u64 squares_low, __u64 squares_high);
#endif
