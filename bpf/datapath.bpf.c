/* The entry points: XDP and TC to meter and act, and the reaper that the daemon runs. */
#include "act.h"
#include "read.h"
#include "reap.h"

INLINE void start(struct packet *packet, __u32 frame_len, __u32 point,
		  const struct maps_state *state)
{
	packet_start(packet, bare_ip ? LAYER_IP : LAYER_ETHERNET, 0, frame_len, point,
		     state->decap);
}

SEC("xdp.frags")
int flowbpf_xdp(struct xdp_md *xdp)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);
	struct packet packet;
	__u64 now_us;

	if (!state)
		return XDP_PASS;
	now_us = state_now_us(state);
	/* Asking for the length costs a call, and the usual packet has no need of it. */
	start(&packet, 0, PACKET_INGRESS, state);
	read_usual(&packet, xdp->data, xdp->data_end);
	if (unlikely(!read_is_finished(&packet))) {
		enum packet_fate fate;

		/* An IP length of 0 looks malformed until the frame's length is known. */
		if (packet.layer == LAYER_MALFORMED)
			start(&packet, 0, PACKET_INGRESS, state);
		packet.frame_len = bpf_xdp_get_buff_len(xdp);
		read_rest_xdp(xdp, &packet);
		fate = read_fate(&packet, now_us);
		if (fate != PACKET_METERED) {
			update_skip(&packet, fate);
			return XDP_PASS;
		}
	}
	packet_orient(&packet);
	return act_xdp(xdp, &packet, (union ruling){ .bits = update_flow(&packet, state, now_us) });
}

INLINE enum packet_fate parse_skb(struct __sk_buff *skb, struct packet *packet, __u32 point,
				  const struct maps_state *state, __u64 now_us)
{
	start(packet, skb->len, point, state);
	if (skb->vlan_present)
		packet_add_vlan(packet, skb->vlan_tci);
	read_usual(packet, skb->data, skb->data_end);
	if (likely(read_is_finished(packet)))
		return PACKET_METERED;
	read_rest_skb(skb, packet);
	return read_fate(packet, now_us);
}

INLINE int meter_skb(struct __sk_buff *skb, __u32 point)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);
	enum packet_fate fate;
	struct packet packet;
	__u64 now_us;

	if (!state)
		return TC_ACT_UNSPEC;
	now_us = state_now_us(state);
	fate = parse_skb(skb, &packet, point, state, now_us);
	if (unlikely(fate != PACKET_METERED)) {
		update_skip(&packet, fate);
		return TC_ACT_UNSPEC;
	}
	packet.gso_size = skb->gso_size;
	if (unlikely(packet.gso_size && packet.key.protocol == PROTOCOL_UDP))
		read_tunnel_len(skb, &packet);
	packet_orient(&packet);
	return act_skb(skb, &packet, (union ruling){ .bits = update_flow(&packet, state, now_us) });
}

SEC("tc")
int flowbpf_ingress(struct __sk_buff *skb)
{
	return meter_skb(skb, PACKET_INGRESS);
}

SEC("tc")
int flowbpf_egress(struct __sk_buff *skb)
{
	return meter_skb(skb, PACKET_EGRESS);
}

/* At TC ingress, behind flowbpf_xdp, while the policy has a mark. It meters nothing. */
SEC("tc")
int flowbpf_mark(struct __sk_buff *skb)
{
	const struct maps_state *state = state_entry(&flowbpf_state, 0);
	const struct policy_action *action;
	const struct flow *flow;
	struct packet packet;

	if (!state || parse_skb(skb, &packet, PACKET_INGRESS, state, state_now_us(state)))
		return TC_ACT_UNSPEC;
	packet_orient(&packet);
	flow = bpf_map_lookup_elem(&flowbpf_flows, &packet.key);
	action = flow ? act_find((union ruling){ .bits = update_ruling(flow) }) : NULL;
	if (action)
		act_mark(skb, action);
	return TC_ACT_UNSPEC;
}

/* Never attached: the daemon runs it. It returns 0 once the batch is on its way. */
SEC("xdp")
int flowbpf_reap(struct xdp_md *xdp)
{
	return reap_start();
}

char LICENSE[] SEC("license") = "GPL";
