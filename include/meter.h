/*
 * Adds packets to flows. Given a parsed and oriented packet, a meter does this:
 *
 *	if the flow exists and meter_is_routine(): meter_count(), and that is all
 *	if it exists: lifecycle_judge(); count a duplicate or a straggler and stop; for a
 *		successor, report the old flow unless that has been done
 *	if it is new or a successor: lifecycle_begin()
 *	meter_admit(), then meter_step() until work.done
 *	if flow->end is set: report it, and keep it until lifecycle_deadline_us()
 */
#pragma once

#include "early.h"
#include "lifecycle.h"
#include "wide.h"

#define METER_ETHERNET_MTU 1500
/* Each new early segment, the runs of old ones around a hole, and the rest. */
#define METER_MAX_STEPS (FLOW_EARLY_SEGMENTS + 6)

struct meter_rules {
	__u64 timeout_us;
	bool split; /* count an offload aggregate as its segments */
	/* Without a handshake, take TCP above METER_ETHERNET_MTU as an aggregate: for captures. */
	bool assume_mtu;
};

/* What is left to count of one packet. */
struct meter_work {
	__u64 now_us;
	__u32 side;
	__u32 seq;
	__u32 payload_len;
	__u32 segment_size; /* payload_len or more for a packet that is no aggregate */
	__s32 header_len; /* what each segment adds to its payload; negative in a first fragment */
	__u16 tunnel_len;
	bool done;
};

INLINE void meter_note_len(struct flow_side *sent, __u64 count, __u64 len)
{
	sent->packets += count;
	sent->bytes += count * len;
	sent->len_squares += count * len * len;
	if (len < sent->len_min)
		sent->len_min = len;
	if (len > sent->len_max)
		sent->len_max = len;
}

/* Counts one packet from a side that has sent before. */
INLINE void meter_count(struct flow *flow, __u32 side, __u32 ip_len, __u64 now_us)
{
	struct flow_side *sent = &flow->side[side];
	__u64 gap_us = now_us - flow->last_us[side];
	__u64 square = gap_us * gap_us;

	flow->last_us[side] = now_us;
	if (unlikely(gap_us >> 32)) {
		if ((__s64)gap_us < 0) {
			flow->gap_origin_us[side] += gap_us;
			gap_us = square = 0;
		}
		flow->gap_squares_high[side] += wide_multiply(gap_us, gap_us).high;
	}
	sent->gap_squares += square;
	if (unlikely(sent->gap_squares < square))
		flow->gap_squares_high[side]++;
	if (gap_us < sent->gap_min_us || sent->packets == 1)
		sent->gap_min_us = gap_us;
	if (gap_us > sent->gap_max_us)
		sent->gap_max_us = gap_us;
	meter_note_len(sent, 1, ip_len);
}

/* A quick test that rules out most packets without a look at the flow's colder fields. */
INLINE bool meter_may_be_aggregate(const struct flow *flow, const struct packet *packet)
{
	if (packet->gso_size)
		return true;
	if (flow->mss)
		return packet->payload_len + packet->options_len > flow->mss;
	return packet->ip_len > METER_ETHERNET_MTU && packet->key.protocol == PROTOCOL_TCP;
}

/* Whether meter_count() is all that the packet calls for. */
INLINE bool meter_is_routine(const struct flow *flow, const struct packet *packet, __u32 side,
			     __u64 now_us, __u64 timeout_us)
{
	return flow->end == FLOW_OPEN && flow->side[side].point == packet->point &&
	       !(packet->tcp_flags & (TCP_SYN | TCP_FIN | TCP_RST)) &&
	       (flow->tcp & FLOW_BOTH_FINS) != FLOW_BOTH_FINS &&
	       (flow->segments >= FLOW_EARLY_SEGMENTS || !packet->payload_len) &&
	       now_us <= flow->last_us[side] + timeout_us && !meter_may_be_aggregate(flow, packet);
}

/*
 * The payload of each segment of an aggregate, or 0 for a packet that crossed the wire whole.
 * A sender may exceed its own MSS, so a packet that fits Ethernet is an aggregate only if it
 * exceeds the receiver's.
 */
INLINE __u32 meter_segment_size(const struct flow *flow, const struct packet *packet,
				const struct meter_rules *rules)
{
	__u32 header_len = packet->ip_len - packet->payload_len, receiver = ~packet->side;

	if (!rules->split || packet->fragmented || !meter_may_be_aggregate(flow, packet))
		return 0;
	if (packet->gso_size)
		return packet->gso_size;
	if (!flow->mss)
		return rules->assume_mtu && header_len < METER_ETHERNET_MTU / 2
			       ? METER_ETHERNET_MTU - header_len
			       : 0;
	opaque(receiver);
	if (packet->ip_len <= METER_ETHERNET_MTU &&
	    packet->payload_len + packet->options_len <= (flow->side_mss[receiver & 1] ?: 0xffffU))
		return 0;
	return flow->mss - packet->options_len;
}

/* Makes `packet` a member of the flow, and lays out the work of counting it. */
INLINE void meter_admit(struct flow *flow, const struct packet *packet, __u64 now_us,
			const struct meter_rules *rules, struct meter_work *work)
{
	__u32 segment_size, tunnel_len;

	flow->side[packet->side & 1].point = packet->point;
	lifecycle_advance(flow, packet);
	segment_size = meter_segment_size(flow, packet, rules);
	tunnel_len = segment_size ? packet->tunnel_len : 0;
	*work = (struct meter_work){
		.now_us = now_us,
		.side = packet->side,
		.seq = packet->seq + !!(packet->tcp_flags & TCP_SYN),
		.payload_len = packet->payload_len - tunnel_len,
		.segment_size = segment_size ?: ~0U,
		.header_len = packet->ip_len - packet->payload_len + tunnel_len,
		.tunnel_len = tunnel_len,
	};
}

/* Counts the next `len` bytes of payload, as segments that repeat the headers with no gap. */
INLINE void meter_take(struct flow *flow, __u32 side, struct meter_work *work, __u32 len)
{
	struct flow_side *sent = &flow->side[side];
	__u32 size = work->segment_size, first = len < size ? len : size, rest = len - first;

	if (sent->packets) {
		meter_count(flow, side, work->header_len + first, work->now_us);
	} else {
		flow->last_us[side] = flow->gap_origin_us[side] = work->now_us;
		sent->len_min = ~0U;
		meter_note_len(sent, 1, work->header_len + first);
	}
	if (rest) {
		sent->gap_min_us = 0;
		meter_note_len(sent, (rest - 1) / size, work->header_len + size);
		meter_note_len(sent, 1, work->header_len + (rest - 1) % size + 1);
	}
	work->seq += len;
	work->payload_len -= len;
	work->done = !work->payload_len;
}

/*
 * Counts as much of the packet as it can without passing an early segment. Returns true if it
 * counted one: the flow is then exactly as it stood at its flow->segments'th.
 */
INLINE bool meter_step(struct flow *flow, struct meter_work *work)
{
	__u32 side = work->side & 1, len = work->payload_len, size = work->segment_size, fresh = 0;

	if (len && flow->segments < FLOW_EARLY_SEGMENTS) {
		__u32 seen_len = early_seen_len(flow, side, work->seq);

		if (seen_len < len && seen_len >= size) {
			len = seen_len - seen_len % size;
		} else if (seen_len < len) {
			len = len < size ? len : size;
			fresh = flow->protocol == PROTOCOL_TCP
					? early_see(flow, side, work->seq, len)
					: len + work->tunnel_len;
		}
	}
	meter_take(flow, side, work, len);
	if (fresh)
		early_add(flow, side, fresh);
	return fresh;
}

/*
 * Interim records. Once meter_interim_due_us() has passed for an open flow, a meter reports a copy
 * of it, still FLOW_OPEN, and calls meter_mark_exported(). Any record's counts less its
 * `exported` counts are what no earlier record has told.
 */
INLINE __u64 meter_interim_due_us(const struct flow *flow, __u64 active_us)
{
	return (flow->exported.at_us ?: flow->start_us) + active_us;
}

INLINE bool meter_has_unexported(const struct flow *flow)
{
	return flow->side[0].packets != flow->exported.packets[0] ||
	       flow->side[1].packets != flow->exported.packets[1];
}

INLINE void meter_mark_exported(struct flow *flow, __u64 now_us)
{
	for (int side = 0; side < 2; side++) {
		flow->exported.packets[side] = flow->side[side].packets;
		flow->exported.bytes[side] = flow->side[side].bytes;
	}
	flow->exported.at_us = now_us;
}
