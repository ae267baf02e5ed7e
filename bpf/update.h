/* A parsed packet's way through the table: the routine case inline, and the rest in functions. */
#pragma once

#include "events.h"
#include "table.h"
#include "verdict.h"

/* A verdict's class, generation and outcome in one register; 0 passes the packet. */
union ruling {
	struct flow_verdict verdict;
	__u64 bits;
};

INLINE __u64 update_ruling(const struct flow *flow)
{
	return flow->verdict.class_id | (__u64)flow->verdict.generation << 16 |
	       (__u64)flow->verdict.outcome << 32;
}

INLINE void update_tally(struct flow_verdict verdict, __u64 packets, __u64 bytes)
{
	struct maps_tally *tally = state_entry(&flowbpf_tally, maps_tally_index(verdict));

	if (tally) {
		tally->packets += packets;
		tally->bytes += bytes;
	}
}

/* Counts a packet that is not metered, as its segments. */
GLOBAL int update_skip(const struct packet *packet, __u64 fate)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);
	__u32 segments = 1;

	if (!packet || !state || fate >= PACKET_FATES)
		return 0;
	if (state->rules.split && packet->gso_size && packet->payload_len > packet->tunnel_len)
		segments += (packet->payload_len - packet->tunnel_len - 1) / packet->gso_size;
	state_count(packets[fate], segments);
	return 0;
}

GLOBAL int update_step(struct flow *flow, struct meter_work *work)
{
	return flow && work && meter_step(flow, work);
}

GLOBAL int update_admit(const struct packet *packet, struct flow *flow, __u64 now_us,
			struct meter_work *work)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);

	if (packet && flow && work && state)
		meter_admit(flow, packet, now_us, &state->rules, work);
	return 0;
}

INLINE void update_member(const struct packet *packet, struct flow *flow, __u64 now_us,
			  __u32 generation)
{
	const struct flow_side *sent = &flow->side[packet->side & 1];
	__u64 packets = sent->packets, bytes = sent->bytes;
	struct meter_work work = { 0 };

	update_admit(packet, flow, now_us, &work);
	for (int step = 0; step < METER_MAX_STEPS && !work.done; step++)
		if (update_step(flow, &work))
			verdict_decide(&packet->key, flow, generation);
	update_tally(flow->verdict, sent->packets - packets, sent->bytes - bytes);
	if (flow->end != FLOW_OPEN)
		events_report(&packet->key, flow, true);
}

/* Begins a flow in a blank entry or after an ended flow, whose verdict it may inherit. */
GLOBAL int update_begin(const struct packet *packet, struct flow *flow, __u64 now_us,
			__u32 generation, bool inherits)
{
	struct flow_verdict verdict;
	__u16 confidence;
	__u8 history;

	if (!packet || !flow)
		return 0;
	verdict = flow->verdict;
	confidence = flow->confidence;
	history = flow->history;
	if (verdict.outcome == POLICY_DROP && !table_is_unanswered(flow))
		history |= FLOW_ANSWERED;
	lifecycle_begin(flow, packet, now_us);
	flow->verdict.generation = generation;
	if (inherits) {
		flow->verdict = verdict;
		flow->confidence = confidence;
		flow->history = history;
		verdict_count_flow(verdict);
	}
	return 0;
}

/* Everything that can happen to a locked flow. Returns the ruling. */
GLOBAL __u64 update_locked(const struct packet *packet, struct flow *flow, __u64 now_us,
			   bool created)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);
	enum lifecycle_role role = LIFECYCLE_SUCCESSOR;
	__u32 generation;

	if (!packet || !flow || !state)
		return 0;
	generation = state_generation(state);
	if (created) {
		events_announce(&packet->key);
	} else {
		verdict_refresh(&packet->key, flow, generation);
		role = lifecycle_judge(flow, packet, now_us, state->rules.timeout_us);
	}
	if (role == LIFECYCLE_SUCCESSOR) {
		bool inherits =
			now_us < policy_hold_until_us(flow) && !lifecycle_restarts(flow, packet);

		if (!created && !flow->reported && !events_report(&packet->key, flow, false)) {
			update_skip(packet, PACKET_MISSED);
			return inherits ? update_ruling(flow) : 0;
		}
		update_begin(packet, flow, now_us, generation, inherits);
		role = LIFECYCLE_MEMBER;
	}
	if (role == LIFECYCLE_MEMBER)
		update_member(packet, flow, now_us, generation);
	else
		update_skip(packet, role);
	return update_ruling(flow);
}

/* Meters an oriented packet, and returns the ruling. */
INLINE __u64 update_flow(const struct packet *packet, const struct maps_state *state, __u64 now_us)
{
	struct flow *flow = bpf_map_lookup_elem(&flowbpf_flows, &packet->key);
	__u32 tag = table_tag(&packet->key), side = packet->side;
	enum table_result claimed = TABLE_TAKEN;
	union ruling ruling;

	opaque(side);
	side &= 1;
	/* The lock holds back later loads, so start this cache miss before it. */
	if (likely(flow))
		(void)*(volatile __u64 *)&flow->side[side].packets;

	if (unlikely(!flow || !table_lock(flow, tag))) {
		claimed = table_claim(&packet->key, tag);
		flow = bpf_map_lookup_elem(&flowbpf_flows, &packet->key);
		if (!flow || (claimed != TABLE_TAKEN && claimed != TABLE_CREATED))
			return update_skip(packet, PACKET_MISSED);
	} else if (likely(meter_is_routine(flow, packet, side, now_us, state->rules.timeout_us) &&
			  verdict_is_current(flow, state_generation(state)))) {
		meter_count(flow, side, packet->ip_len, now_us);
		ruling.bits = update_ruling(flow);
		table_unlock(flow, tag);
		update_tally(ruling.verdict, 1, packet->ip_len);
		return ruling.bits;
	}
	ruling.bits = update_locked(packet, flow, now_us, claimed == TABLE_CREATED);
	table_unlock(flow, tag);
	return ruling.bits;
}
