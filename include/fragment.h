/*
 * How later fragments find their flow. A meter keeps a small table: it stores the ports of each
 * parsed packet that is `fragmented`, and looks up each PACKET_FRAGMENT. Both come before
 * packet_orient().
 */
#pragma once

#include "packet.h"

#define FRAGMENT_LIFE_US 30000000 /* as long as Linux waits to reassemble */

struct fragment_ports {
	__u64 seen_us;
	__u16 port[2];
	__u32 protocol;
};

/* The datagram's identity: its addresses, with its id where the ports would be. */
INLINE void fragment_key(const struct packet *packet, struct flow_key *key)
{
	*key = packet->key;
	key->port[0] = packet->fragment_id >> 16;
	key->port[1] = packet->fragment_id;
	key->protocol = 0;
}

INLINE struct fragment_ports fragment_ports(const struct packet *packet, __u64 now_us)
{
	const struct flow_key *key = &packet->key;

	return (struct fragment_ports){ now_us, { key->port[0], key->port[1] }, key->protocol };
}

/* Gives a later fragment the ports of its first, unless those are too old to be its own. */
INLINE bool fragment_adopt(struct packet *packet, const struct fragment_ports *first, __u64 now_us)
{
	if (now_us > first->seen_us + FRAGMENT_LIFE_US)
		return false;
	packet->key.port[0] = first->port[0];
	packet->key.port[1] = first->port[1];
	packet->key.protocol = first->protocol;
	return true;
}
