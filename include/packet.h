/* A packet as the parser describes it to the meter, and what can become of one. */
#pragma once

#include "flow.h"

#define PROTOCOL_TCP 6
#define PROTOCOL_UDP 17

#define TCP_FIN 0x01
#define TCP_SYN 0x02
#define TCP_RST 0x04
#define TCP_ACK 0x10

/* Every packet ends as exactly one of these. */
enum packet_fate {
	PACKET_METERED,
	PACKET_DUPLICATE,   /* a copy, at another hook or VLAN */
	PACKET_LATE,	    /* a straggler of a flow that has just closed */
	PACKET_NOT_IP,	    /* ARP, spanning tree and the like */
	PACKET_NOT_TCP_UDP, /* ICMP, ESP, a tunnel that is not opened */
	PACKET_FRAGMENT,    /* a later fragment whose first was not seen before it */
	PACKET_TRUNCATED,   /* cut off before its ports or TCP flags */
	PACKET_MALFORMED,   /* impossible lengths, or more than PARSE_MAX_HEADERS headers */
	PACKET_MISSED,	    /* no room in the kernel's table or queue */
	PACKET_FATES,
};

/* The header under the parser's cursor. Parsing is over from LAYER_DONE on. */
enum layer {
	LAYER_ETHERNET,
	LAYER_VLAN,
	LAYER_VNTAG,
	LAYER_PBB,
	LAYER_FABRICPATH,
	LAYER_LLC,
	LAYER_MPLS,
	LAYER_PPPOE,
	LAYER_PPP,
	LAYER_IP, /* either version */
	LAYER_IPV4,
	LAYER_IPV6,
	LAYER_IPV6_OPTIONS,
	LAYER_IPV6_FRAGMENT,
	LAYER_AH,
	LAYER_TCP,
	LAYER_TCP_OPTION,
	LAYER_UDP,
	LAYER_GRE,
	LAYER_ERSPAN,
	LAYER_VXLAN,
	LAYER_GENEVE,
	LAYER_GTP,
	LAYER_GTP_EXTENSION,

	LAYER_DONE, /* a TCP or UDP packet; each later value is LAYER_DONE plus a fate */
	LAYER_NOT_IP = LAYER_DONE + PACKET_NOT_IP,
	LAYER_NOT_TCP_UDP = LAYER_DONE + PACKET_NOT_TCP_UDP,
	LAYER_LATER_FRAGMENT = LAYER_DONE + PACKET_FRAGMENT,
	LAYER_TRUNCATED = LAYER_DONE + PACKET_TRUNCATED,
	LAYER_MALFORMED = LAYER_DONE + PACKET_MALFORMED,
};

/* packet.point has a place in its top byte, and the two innermost VLAN ids below. */
#define PACKET_PLACE(place) (1U << 31 | (__u32)(place) << 24)
#define PACKET_INGRESS PACKET_PLACE(0)
#define PACKET_EGRESS PACKET_PLACE(1)

struct packet {
	/* Source first, until packet_orient() puts the ends in the flow's order. */
	struct flow_key key;
	__u32 point;	 /* where it was seen: a PACKET_PLACE() from 0 to 127, and its VLANs */
	__u32 frame_len; /* on the wire, from offset 0 */
	__u32 offset;	 /* the cursor */
	__u32 ip_offset; /* of the innermost IP header */
	__u32 ip_len;
	__u32 payload_len; /* of a fragmented UDP datagram: all of it, in the first fragment */
	__u32 seq;
	__u32 ack;
	__u32 fragment_id;
	__u16 outer_ip_offset; /* plus one, or 0 before any IP header */
	__u16 gso_size;	       /* the kernel's segment size for an aggregate, or 0 */
	__u16 tunnel_len;      /* inner headers that start the payload of each of those segments */
	__u16 mss;	       /* announced by a SYN, or 0 */
	__u8 layer;	       /* enum layer */
	__u8 tcp_flags;
	__u8 options_len; /* of TCP */
	__u8 side;	  /* of the sender, once oriented */
	bool fragmented;
	bool decap; /* open every tunnel, not just ERSPAN */
	__u16 unused;
};

/* Prepares `packet` for parsing from `layer` at `offset`. */
INLINE void packet_start(struct packet *packet, enum layer layer, __u32 offset, __u32 frame_len,
			 __u32 point, bool decap)
{
	*packet = (struct packet){
		.layer = layer,
		.offset = offset,
		.frame_len = frame_len,
		.point = point,
		.decap = decap,
	};
}

/* A tag with id 0 gives only a priority, and names no VLAN. */
INLINE void packet_add_vlan(struct packet *packet, __u32 tag)
{
	if (tag & 0xfff)
		packet->point = (packet->point & 0xff000000) | (packet->point & 0xfff) << 12 |
				(tag & 0xfff);
}

INLINE void packet_swap_if(__u64 mask, __u64 *a, __u64 *b)
{
	__u64 differences = (*a ^ *b) & mask;

	*a ^= differences;
	*b ^= differences;
}

/*
 * Orders the key's ends, by port and then by address, and notes the sender's side. Direction is
 * as good as random, so the usual case does without a branch.
 */
INLINE void packet_orient(struct packet *packet)
{
	struct flow_key *key = &packet->key;
	union flow_address *a = &key->address[0], *b = &key->address[1];
	__s64 order = (__s64)key->port[1] - key->port[0];
	__u64 mask;
	__u16 ports;

	opaque(order);
	if (unlikely(!order)) {
		int word = a->words[0] == b->words[0];

		order = (word ? a->words[1] > b->words[1] : a->words[0] > b->words[0]) ? -1 : 0;
	}
	mask = order < 0 ? ~0ULL : 0;
	opaque(mask);
	packet_swap_if(mask, &a->words[0], &b->words[0]);
	packet_swap_if(mask, &a->words[1], &b->words[1]);
	ports = (key->port[0] ^ key->port[1]) & mask;
	key->port[0] ^= ports;
	key->port[1] ^= ports;
	packet->side = mask & 1;
}
