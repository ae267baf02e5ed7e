/* When a flow begins and ends, and which packets belong to it. */
#pragma once

#include "packet.h"

#define LIFECYCLE_DEFAULT_TIMEOUT_US 60000000
#define LIFECYCLE_LINGER_US 10000000 /* how long a closed flow absorbs its stragglers */
#define LIFECYCLE_MIN_MSS 88	     /* Linux's floor; a smaller MSS is taken as none */

/* What a packet is to the flow that has its key. The first three are also its packet_fate. */
enum lifecycle_role {
	LIFECYCLE_MEMBER = PACKET_METERED,
	LIFECYCLE_DUPLICATE = PACKET_DUPLICATE,
	LIFECYCLE_LATE = PACKET_LATE,
	LIFECYCLE_SUCCESSOR, /* the flow has ended, and this packet begins another */
};

INLINE bool lifecycle_is_closed(const struct flow *flow)
{
	return flow->end == FLOW_END_FIN || flow->end == FLOW_END_RST;
}

/* The last moment at which a packet can still belong to the flow, or be its straggler. */
INLINE __u64 lifecycle_deadline_us(const struct flow *flow, __u64 timeout_us)
{
	return flow_last_us(flow) + (lifecycle_is_closed(flow) ? LIFECYCLE_LINGER_US : timeout_us);
}

/* Whether `packet` opens a new connection on the flow's addresses and ports. */
INLINE bool lifecycle_restarts(const struct flow *flow, const struct packet *packet)
{
	__u32 side = packet->side & 1;
	bool known = flow->tcp & FLOW_SYN << side;

	if (!(packet->tcp_flags & TCP_SYN) ||
	    (known && flow->sequence[side].initial == packet->seq))
		return false;
	/* Servers answer a repeated SYN with a new number; only after a close is that a new flow.
	 */
	if (packet->tcp_flags & TCP_ACK)
		return known && flow->end != FLOW_OPEN;
	/* A first SYN from this side, while the other has sent nothing else: a simultaneous open.
	 */
	return known || flow->side[side].packets || flow->segments || flow->end != FLOW_OPEN ||
	       !flow_has_handshake(flow);
}

/* Ends the flow if the packet shows that it has timed out or restarted. */
INLINE enum lifecycle_role lifecycle_judge(struct flow *flow, const struct packet *packet,
					   __u64 now_us, __u64 timeout_us)
{
	__u32 point = flow->side[packet->side & 1].point;
	enum flow_end end = FLOW_END_TIMEOUT;

	if (flow->end != FLOW_OPEN && !lifecycle_is_closed(flow))
		return LIFECYCLE_SUCCESSOR;
	if (now_us <= lifecycle_deadline_us(flow, timeout_us)) {
		if (point && point != packet->point)
			return LIFECYCLE_DUPLICATE;
		if (!lifecycle_restarts(flow, packet))
			return flow->end == FLOW_OPEN ? LIFECYCLE_MEMBER : LIFECYCLE_LATE;
		end = FLOW_END_RESTART;
	}
	if (flow->end == FLOW_OPEN)
		flow->end = end;
	return LIFECYCLE_SUCCESSOR;
}

/* Makes `flow` a new one that `packet` is about to join. Leaves its lock alone. */
INLINE void lifecycle_begin(struct flow *flow, const struct packet *packet, __u64 now_us)
{
	bool answers = (packet->tcp_flags & (TCP_SYN | TCP_ACK)) == (TCP_SYN | TCP_ACK);

	__builtin_memset(flow->last_us, 0, sizeof(*flow) - offsetof(struct flow, last_us));
	flow->end = FLOW_OPEN;
	flow->tcp = 0;
	flow->segments = 0;
	flow->forward = (packet->side ^ answers) & 1;
	flow->port[0] = flow->forward ? packet->key.port[1] : packet->key.port[0];
	flow->port[1] = flow->forward ? packet->key.port[0] : packet->key.port[1];
	flow->protocol = packet->key.protocol;
	flow->start_us = now_us;
}

INLINE void lifecycle_note_initial(struct flow *flow, __u32 side, __u32 seq)
{
	struct flow_sequence *seen = &flow->sequence[side];

	seen->initial = seq;
	if (!(flow->tcp & FLOW_SEQUENCED << side))
		seen->hole_start = seen->hole_end = seen->next = seq + 1;
	flow->tcp |= (FLOW_SYN | FLOW_SEQUENCED) << side;
}

INLINE void lifecycle_note_syn(struct flow *flow, const struct packet *packet)
{
	__u32 side = packet->side & 1, other = side ^ 1;

	opaque(side);
	opaque(other);
	lifecycle_note_initial(flow, side & 1, packet->seq);
	if (packet->tcp_flags & TCP_ACK && !(flow->tcp & FLOW_SYN << other))
		lifecycle_note_initial(flow, other & 1, packet->ack - 1);
	if (packet->mss < LIFECYCLE_MIN_MSS)
		return;
	flow->side_mss[side & 1] = packet->mss;
	if (!flow->mss || packet->mss < flow->mss)
		flow->mss = packet->mss;
}

/* Follows a member's TCP flags, which may end the flow. */
INLINE void lifecycle_advance(struct flow *flow, const struct packet *packet)
{
	if (packet->tcp_flags & TCP_SYN)
		lifecycle_note_syn(flow, packet);
	if (packet->tcp_flags & TCP_RST)
		flow->end = FLOW_END_RST;
	else if (packet->tcp_flags & TCP_FIN)
		flow->tcp |= FLOW_FIN << (packet->side & 1);
	else if (packet->tcp_flags & TCP_ACK && (flow->tcp & FLOW_BOTH_FINS) == FLOW_BOTH_FINS)
		flow->end = FLOW_END_FIN;
}
