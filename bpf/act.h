/* Carries out a ruling: the only code that changes or drops a packet. */
#pragma once

#include <linux/pkt_cls.h>

#include "update.h"

#define ACT_IPV4_CHECKSUM 10 /* its offset in the header */

/* The first six 16-bit words of an IP header, which hold the DSCP and IPv4's checksum. */
struct act_head {
	__u16 word[6];
};

/* The action to carry out, or NULL for none. */
INLINE const struct policy_action *act_find(union ruling ruling)
{
	const struct policy *policy;
	__u64 class_id = ruling.verdict.class_id;

	if (likely(!policy_acts(ruling.verdict.outcome)))
		return NULL;
	policy = state_policy(ruling.verdict.generation);
	if (!policy || policy->dry_run)
		return NULL;
	opaque(class_id);
	return &policy->action[class_id % POLICY_MAX_CLASSES];
}

/* Sets the DSCP, leaving ECN alone, and mends the checksum (RFC 1624). False if it was set. */
INLINE bool act_rewrite(struct act_head *head, __u32 dscp)
{
	__u32 old = __builtin_bswap16(head->word[0]), new, sum;
	bool ipv4 = old >> 12 == 4;

	new = ipv4 ? (old & 0xff03) | dscp << 2 : (old & 0xf03f) | dscp << 6;
	head->word[0] = __builtin_bswap16(new);
	if (ipv4) {
		sum = (__u16)~__builtin_bswap16(head->word[ACT_IPV4_CHECKSUM / 2]) + (__u16)~old +
		      new;
		sum = (sum & 0xffff) + (sum >> 16);
		head->word[ACT_IPV4_CHECKSUM / 2] = __builtin_bswap16(~(sum + (sum >> 16)));
	}
	return new != old;
}

/* A mark has no place in an XDP buffer: flowbpf_mark sets it once there is an skb. */
INLINE int act_xdp(struct xdp_md *xdp, const struct packet *packet, union ruling ruling)
{
	const struct policy_action *action = act_find(ruling);
	__u32 offset = packet->outer_ip_offset - 1;
	struct act_head head;

	if (likely(!action))
		return XDP_PASS;
	if (action->outcome == POLICY_DROP)
		return XDP_DROP;
	if (action->outcome & POLICY_DSCP &&
	    !bpf_xdp_load_bytes(xdp, offset, &head, sizeof(head)) &&
	    act_rewrite(&head, action->dscp))
		bpf_xdp_store_bytes(xdp, offset, &head, sizeof(head));
	return XDP_PASS;
}

INLINE void act_mark(struct __sk_buff *skb, const struct policy_action *action)
{
	if (action->outcome & POLICY_MARK)
		skb->mark = (skb->mark & ~action->mark_mask) | action->mark;
}

/* TC_ACT_UNSPEC lets the filters after this one run. */
INLINE int act_skb(struct __sk_buff *skb, const struct packet *packet, union ruling ruling)
{
	const struct policy_action *action = act_find(ruling);
	__u32 offset = packet->outer_ip_offset - 1;
	struct act_head head;

	if (likely(!action))
		return TC_ACT_UNSPEC;
	if (action->outcome == POLICY_DROP)
		return TC_ACT_SHOT;
	act_mark(skb, action);
	if (action->outcome & POLICY_DSCP &&
	    !bpf_skb_load_bytes(skb, offset, &head, sizeof(head)) &&
	    act_rewrite(&head, action->dscp))
		bpf_skb_store_bytes(skb, offset, &head, sizeof(head), BPF_F_RECOMPUTE_CSUM);
	return TC_ACT_UNSPEC;
}
