/* Runs the shared parser over an XDP buffer or an skb, and finds a fragment's ports. */
#pragma once

#include "parse.h"
#include "state.h"

/*
 * Defines read_rest_HOOK(), which finishes what parse_usual_headers() left. A function takes one
 * type of context, so each hook needs its own.
 */
#define READ_DEFINE(hook, context_type, loader)                                     \
	GLOBAL int read_header_##hook(context_type *context, struct packet *packet) \
	{                                                                           \
		__u8 copy[FRAME_MAX_READ] __attribute__((aligned(8)));              \
		struct frame frame = { .load = (void *)(loader),                    \
				       .context = context,                          \
				       .copy = copy };                              \
                                                                                    \
		if (!packet)                                                        \
			return LAYER_MALFORMED;                                     \
		packet->layer = parse_header(packet, &frame);                       \
		return packet->layer;                                               \
	}                                                                           \
                                                                                    \
	GLOBAL int read_rest_##hook(context_type *context, struct packet *packet)   \
	{                                                                           \
		for (int headers = 0; headers < PARSE_MAX_HEADERS; headers++)       \
			if (read_header_##hook(context, packet) >= LAYER_DONE)      \
				break;                                              \
		return 0;                                                           \
	}

READ_DEFINE(xdp, struct xdp_md, bpf_xdp_load_bytes)
READ_DEFINE(skb, struct __sk_buff, bpf_skb_load_bytes)

/* The fate of a fully parsed packet, once a fragment has left or found its ports. */
GLOBAL enum packet_fate read_fate(struct packet *packet, __u64 now_us)
{
	const struct fragment_ports *first;
	struct fragment_ports ports;
	enum packet_fate fate;
	struct flow_key key;

	if (!packet)
		return PACKET_MALFORMED;
	fate = parse_fate(packet);
	if (!packet->fragmented)
		return fate;
	fragment_key(packet, &key);
	if (fate == PACKET_METERED) {
		ports = fragment_ports(packet, now_us);
		bpf_map_update_elem(&flowbpf_frags, &key, &ports, BPF_ANY);
	} else if (fate == PACKET_FRAGMENT) {
		first = bpf_map_lookup_elem(&flowbpf_frags, &key);
		if (first && fragment_adopt(packet, first, now_us))
			return PACKET_METERED;
	}
	return fate;
}

INLINE void read_usual(struct packet *packet, __u64 data, __u64 data_end)
{
	struct frame frame = { (const __u8 *)data, (const __u8 *)data_end };

	parse_usual_headers(packet, &frame);
}

INLINE bool read_is_finished(const struct packet *packet)
{
	return packet->layer == LAYER_DONE && !packet->fragmented;
}

/* In an aggregate of a UDP tunnel, each segment repeats the inner headers as well. */
GLOBAL int read_tunnel_len(struct __sk_buff *skb, struct packet *packet)
{
	struct packet inner;

	if (!packet)
		return 0;
	packet_start(&inner, LAYER_IP, packet->ip_offset, packet->frame_len, 0, true);
	read_rest_skb(skb, &inner);
	if (parse_fate(&inner) == PACKET_METERED && inner.payload_len < packet->payload_len)
		packet->tunnel_len = packet->payload_len - inner.payload_len;
	return 0;
}
