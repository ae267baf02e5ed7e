/*
 * The packet parser: a cursor that walks one header at a time. After packet_start(), the host
 * calls parse_packet(); BPF calls its parts, to keep the verifier's work small.
 */
#pragma once

#include "parse_ip.h"
#include "parse_link.h"
#include "parse_tunnel.h"

#define PARSE_MAX_HEADERS 32 /* three nested tunnels need 16 */

/* Parses the header under the cursor, whichever it is. */
INLINE enum layer parse_header(struct packet *packet, const struct frame *frame)
{
	switch (packet->layer) {
	case LAYER_ETHERNET:
		return parse_ethernet(packet, frame);
	case LAYER_VLAN:
		return parse_vlan(packet, frame);
	case LAYER_VNTAG:
		return parse_typed(packet, frame, 6);
	case LAYER_PBB:
		return parse_shim(packet, 4);
	case LAYER_FABRICPATH:
		return parse_shim(packet, 2);
	case LAYER_LLC:
		return parse_llc(packet, frame);
	case LAYER_MPLS:
		return parse_mpls(packet, frame);
	case LAYER_PPPOE:
		return parse_pppoe(packet);
	case LAYER_PPP:
		return parse_ppp(packet, frame);
	case LAYER_IP:
		return parse_ip(packet, frame);
	case LAYER_IPV4:
		return parse_ipv4(packet, frame);
	case LAYER_IPV6:
		return parse_ipv6(packet, frame);
	case LAYER_IPV6_OPTIONS:
		return parse_extension(packet, frame, 8);
	case LAYER_IPV6_FRAGMENT:
		return parse_ipv6_fragment(packet, frame);
	case LAYER_AH:
		return parse_extension(packet, frame, 4);
	case LAYER_TCP:
		return parse_tcp(packet, frame);
	case LAYER_TCP_OPTION:
		return parse_tcp_option(packet, frame);
	case LAYER_UDP:
		return parse_udp(packet, frame);
	case LAYER_GRE:
		return parse_gre(packet, frame);
	case LAYER_ERSPAN:
		return parse_erspan(packet, frame);
	case LAYER_VXLAN:
		return parse_vxlan(packet, frame);
	case LAYER_GENEVE:
		return parse_geneve(packet, frame);
	case LAYER_GTP:
		return parse_gtp(packet, frame);
	case LAYER_GTP_EXTENSION:
		return parse_gtp_extension(packet, frame);
	default:
		return packet->layer;
	}
}

/* The layer to go on from: a header that was cut short is left for parse_header() to retry. */
INLINE enum layer parse_unless_truncated(enum layer layer, enum layer next)
{
	return next == LAYER_TRUNCATED ? layer : next;
}

/* Walks the usual stack, Ethernet, a VLAN tag, IP and TCP or UDP, as far as it matches. */
INLINE void parse_usual_headers(struct packet *packet, const struct frame *frame)
{
	enum layer layer = packet->layer;

	if (layer == LAYER_ETHERNET)
		layer = parse_unless_truncated(layer, parse_ethernet(packet, frame));
	else if (layer == LAYER_IP)
		layer = parse_unless_truncated(layer, parse_ip(packet, frame));
	if (layer == LAYER_VLAN)
		layer = parse_unless_truncated(layer, parse_vlan(packet, frame));
	if (layer == LAYER_IPV4)
		layer = parse_unless_truncated(layer, parse_ipv4(packet, frame));
	else if (layer == LAYER_IPV6)
		layer = parse_unless_truncated(layer, parse_ipv6(packet, frame));
	if (layer == LAYER_TCP)
		layer = parse_unless_truncated(layer, parse_tcp(packet, frame));
	else if (layer == LAYER_UDP)
		layer = parse_unless_truncated(layer, parse_udp(packet, frame));
	packet->layer = layer;
}

/* PACKET_METERED if the walk found TCP or UDP, or else the reason why not. */
INLINE enum packet_fate parse_fate(const struct packet *packet)
{
	if (likely(packet->layer >= LAYER_DONE))
		return packet->layer - LAYER_DONE;
	return packet->layer == LAYER_TCP_OPTION ? PACKET_METERED : PACKET_MALFORMED;
}

INLINE enum packet_fate parse_packet(struct packet *packet, const struct frame *frame)
{
	parse_usual_headers(packet, frame);
	for (int headers = 0; unlikely(packet->layer < LAYER_DONE) && headers < PARSE_MAX_HEADERS;
	     headers++)
		packet->layer = parse_header(packet, frame);
	return parse_fate(packet);
}
