/* Decides a flow's class, and keeps its outcome in step with the policy. The flow is locked. */
#pragma once

#include "state.h"
#include "tree_call.h"

INLINE void verdict_count_flow(struct flow_verdict verdict)
{
	struct maps_tally *tally = state_entry(&flowbpf_tally, maps_tally_index(verdict));

	if (tally)
		tally->flows++;
}

/* Applies a policy to a verdict, and forgets a class that the model in force lacks. */
GLOBAL int verdict_judge(const struct flow_key *key, struct flow *flow, __u32 generation,
			 bool fresh)
{
	const struct policy *policy = state_policy(generation);
	const struct policy_action *action;
	__u8 outcome;

	if (!key || !flow || !policy)
		return 0;
	action = &policy->action[flow->verdict.class_id % POLICY_MAX_CLASSES];
	if (!action->in_model) {
		flow->verdict = (struct flow_verdict){ .generation = generation };
		return 0;
	}
	outcome = policy_outcome(policy, action, key, flow);
	fresh |= outcome != flow->verdict.outcome && flow->end == FLOW_OPEN;
	flow->verdict.outcome = outcome;
	flow->verdict.generation = generation;
	if (fresh)
		verdict_count_flow(flow->verdict);
	return 0;
}

INLINE bool verdict_is_current(const struct flow *flow, __u32 generation)
{
	return flow->verdict.generation == (__u16)generation;
}

INLINE void verdict_refresh(const struct flow_key *key, struct flow *flow, __u32 generation)
{
	if (!verdict_is_current(flow, generation))
		verdict_judge(key, flow, generation, false);
}

/* Offers the tree a flow that has just counted an early segment. */
GLOBAL int verdict_decide(const struct flow_key *key, struct flow *flow, __u32 generation)
{
	__u32 answer = flow && !flow->verdict.class_id ? flowbpf_tree(flow, generation & 1) : 0;

	if (!answer)
		return 0;
	flow->verdict.class_id = TREE_CLASS(answer);
	flow->verdict.segment = flow->segments;
	flow->confidence = TREE_CONFIDENCE(answer);
	flow->history =
		flow->protocol == PROTOCOL_TCP && !flow_has_handshake(flow) ? FLOW_MIDSTREAM : 0;
	return verdict_judge(key, flow, generation, true);
}
