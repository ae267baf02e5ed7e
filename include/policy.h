/* What to do with each class, as the kernel holds it, and the outcome for a decided flow. */
#pragma once

#include "lifecycle.h"

/* Class names that one table can meet over all its reloads. Id 0 means undecided. */
#define POLICY_MAX_CLASSES 2048
#define POLICY_MAX_EXCEPTIONS 256
/* Linux backs off to 2 minutes between retransmissions, and gives up after about 15. */
#define POLICY_HOLD_US (16 * 60 * 1000000ULL)

enum policy_outcome {
	POLICY_PASS,
	POLICY_DSCP,
	POLICY_MARK,
	POLICY_DSCP_AND_MARK, /* the two bits above */
	POLICY_DROP,
	/* An action was withheld: */
	POLICY_DOUBTFUL,
	POLICY_MIDSTREAM,
	POLICY_EXCEPTED,
	POLICY_OUTCOMES,
};

struct policy_action {
	__u32 mark;
	__u32 mark_mask;
	__u8 outcome; /* up to POLICY_DROP */
	__u8 dscp;
	bool in_model;
	__u8 unused;
};

/* Matches a flow that has an end in the network and in the range of ports. */
struct policy_exception {
	union flow_address network;
	union flow_address mask;
	__u16 first_port;
	__u16 last_port;
	__u32 ip_version; /* or 0 for either */
};

struct policy {
	__u32 exception_count;
	__u16 min_confidence; /* in units of 1 / FLOW_CERTAIN */
	bool dry_run;
	bool act_midstream;
	struct policy_action action[POLICY_MAX_CLASSES];
	struct policy_exception exception[POLICY_MAX_EXCEPTIONS];
};

INLINE bool policy_acts(__u32 outcome)
{
	return outcome - POLICY_DSCP <= POLICY_DROP - POLICY_DSCP;
}

INLINE bool policy_matches_end(const struct policy_exception *exception, const struct flow_key *key,
			       int side)
{
	const union flow_address *address = &key->address[side];

	return !((address->words[0] ^ exception->network.words[0]) & exception->mask.words[0]) &&
	       !((address->words[1] ^ exception->network.words[1]) & exception->mask.words[1]) &&
	       key->port[side] >= exception->first_port &&
	       key->port[side] <= exception->last_port &&
	       (!exception->ip_version || exception->ip_version == key->ip_version);
}

GLOBAL int policy_matches(const struct policy_exception *exception, const struct flow_key *key)
{
	return exception && key &&
	       (policy_matches_end(exception, key, 0) || policy_matches_end(exception, key, 1));
}

/* For a decided flow, whose class has `action`. */
INLINE enum policy_outcome policy_outcome(const struct policy *policy,
					  const struct policy_action *action,
					  const struct flow_key *key, const struct flow *flow)
{
	if (action->outcome == POLICY_PASS)
		return POLICY_PASS;
	for (__u32 i = 0; i < POLICY_MAX_EXCEPTIONS && i < policy->exception_count; i++)
		if (policy_matches(&policy->exception[i], key))
			return POLICY_EXCEPTED;
	if (flow->history & FLOW_MIDSTREAM && !policy->act_midstream)
		return POLICY_MIDSTREAM;
	return flow->confidence < policy->min_confidence ? POLICY_DOUBTFUL : action->outcome;
}

/*
 * Until when an ended flow stays in the table to hand its verdict on, or 0. A closed flow needs
 * to only if it is dropped: its ends never saw the close, and go on sending.
 */
INLINE __u64 policy_hold_until_us(const struct flow *flow)
{
	__u32 outcome = flow->verdict.outcome;
	bool holds = lifecycle_is_closed(flow) ? outcome == POLICY_DROP : policy_acts(outcome);

	return holds ? flow_last_us(flow) + POLICY_HOLD_US : 0;
}
