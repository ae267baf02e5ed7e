/* IP, TCP and UDP. Each parser moves the cursor past its header and returns the next layer. */
#pragma once

#include "frame.h"

#define PARSE_MAX_IP_LEN (1 << 20) /* twice the kernel's largest aggregate */

#define PORT_GTP 2152
#define PORT_VXLAN 4789
#define PORT_VXLAN_LINUX 8472
#define PORT_GENEVE 6081
#define PORT_GRE 4754

INLINE enum layer parse_protocol(struct packet *packet, __u32 protocol)
{
	packet->key.protocol = protocol;
	if (likely(protocol == PROTOCOL_TCP))
		return LAYER_TCP;
	if (likely(protocol == PROTOCOL_UDP))
		return LAYER_UDP;
	switch (protocol) {
	case 0:	 /* hop-by-hop options */
	case 43: /* routing */
	case 60: /* destination options */
		return packet->key.ip_version == 6 ? LAYER_IPV6_OPTIONS : LAYER_NOT_TCP_UDP;
	case 44:
		return packet->key.ip_version == 6 ? LAYER_IPV6_FRAGMENT : LAYER_NOT_TCP_UDP;
	case 51:
		return LAYER_AH;
	case 47:
		return LAYER_GRE;
	case 4:
	case 41:
		return packet->decap ? LAYER_IP : LAYER_NOT_TCP_UDP;
	default:
		return LAYER_NOT_TCP_UDP;
	}
}

/* Past the first fragment, what follows the IP header is payload, whatever it looks like. */
INLINE enum layer parse_fragment(struct packet *packet, enum layer next, __u32 id, bool later)
{
	packet->fragmented = true;
	packet->fragment_id = id;
	return later && next != LAYER_NOT_TCP_UDP ? LAYER_LATER_FRAGMENT : next;
}

/* Notes an IP header at the cursor. A length of 0 is an aggregate too long for the field. */
INLINE bool parse_enter_ip(struct packet *packet, __u8 version, __u32 ip_len, __u32 header_len)
{
	if (!packet->outer_ip_offset)
		packet->outer_ip_offset = packet->offset + 1;
	packet->key.ip_version = version;
	packet->fragmented = false;
	packet->payload_len = 0;
	packet->ip_offset = packet->offset;
	packet->ip_len = ip_len ?: packet->frame_len - packet->offset;
	packet->offset += header_len;
	return packet->ip_len >= header_len && packet->ip_len <= PARSE_MAX_IP_LEN;
}

INLINE enum layer parse_ip(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(ip, 1);

	if (ip[0] >> 4 == 4)
		return LAYER_IPV4;
	return ip[0] >> 4 == 6 ? LAYER_IPV6 : LAYER_NOT_IP;
}

INLINE enum layer parse_ipv4(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(ip, 20);
	__u32 header_len = 20, fragment = wire_16(ip + 6) & 0x3fff;
	enum layer next;

	if (unlikely(ip[0] != 0x45)) {
		if (ip[0] < 0x45 || ip[0] > 0x4f)
			return ip[0] >> 4 == 6 ? LAYER_IPV6 : LAYER_MALFORMED;
		header_len = (ip[0] & 15) * 4;
	}
	if (unlikely(!parse_enter_ip(packet, 4, wire_16(ip + 2), header_len)))
		return LAYER_MALFORMED;
	for (int end = 0; end < 2; end++) {
		packet->key.address[end].words[0] = wire_load(wire_word, ip + 12 + 4 * end);
		packet->key.address[end].words[1] = 0;
	}
	next = parse_protocol(packet, ip[9]);
	if (unlikely(fragment))
		return parse_fragment(packet, next, (__u32)ip[9] << 16 | wire_16(ip + 4),
				      fragment & 0x1fff);
	return next;
}

INLINE enum layer parse_ipv6(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(ip, 40);
	__u32 payload_len = wire_16(ip + 4);

	if (unlikely(ip[0] >> 4 != 6 ||
		     !parse_enter_ip(packet, 6, payload_len ? payload_len + 40 : 0, 40)))
		return LAYER_MALFORMED;
	for (int end = 0; end < 2; end++) {
		packet->key.address[end].words[0] = wire_load(wire_long, ip + 8 + 16 * end);
		packet->key.address[end].words[1] = wire_load(wire_long, ip + 16 + 16 * end);
	}
	return parse_protocol(packet, ip[6]);
}

/* An extension header whose second byte counts the `unit`s after its first eight bytes. */
INLINE enum layer parse_extension(struct packet *packet, const struct frame *frame, __u32 unit)
{
	FRAME_HEADER(extension, 2);

	packet->offset += 8 + extension[1] * unit;
	return parse_protocol(packet, extension[0]);
}

INLINE enum layer parse_ipv6_fragment(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(header, 8);
	__u32 fragment = wire_16(header + 2) & 0xfff9;
	enum layer next = parse_protocol(packet, header[0]);

	packet->offset += 8;
	return fragment ? parse_fragment(packet, next, wire_32(header + 4), fragment & ~1U) : next;
}

/* Notes the ports and the payload of a transport header of `header_len` bytes at the cursor. */
INLINE bool parse_enter_transport(struct packet *packet, const __u8 *header, __u32 header_len)
{
	__u32 headers_len = packet->offset + header_len - packet->ip_offset;

	packet->key.port[0] = wire_16(header);
	packet->key.port[1] = wire_16(header + 2);
	packet->payload_len = packet->ip_len - headers_len;
	return packet->ip_len >= headers_len;
}

/* Reads up to the flags, so that the shortest snap lengths will do. */
INLINE enum layer parse_tcp(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(tcp, 14);
	__u32 header_len = (tcp[12] >> 4) * 4;

	if (unlikely(header_len < 20 || !parse_enter_transport(packet, tcp, header_len)))
		return LAYER_MALFORMED;
	packet->seq = wire_32(tcp + 4);
	packet->ack = wire_32(tcp + 8);
	packet->tcp_flags = tcp[13];
	packet->options_len = header_len - 20;
	packet->offset += 20;
	return unlikely(packet->tcp_flags & TCP_SYN) ? LAYER_TCP_OPTION : LAYER_DONE;
}

/* One option of a SYN, in search of the MSS. */
INLINE enum layer parse_tcp_option(struct packet *packet, const struct frame *frame)
{
	__u32 options_end = packet->ip_offset + packet->ip_len - packet->payload_len;
	const __u8 *option;

	if (packet->offset + 4 > options_end)
		return LAYER_DONE;
	option = frame_read(frame, packet->offset, 4);
	if (!option || option[0] == 0 || (option[0] != 1 && option[1] < 2))
		return LAYER_DONE;
	if (option[0] == 2 && option[1] == 4) {
		packet->mss = wire_16(option + 2);
		return LAYER_DONE;
	}
	packet->offset += option[0] == 1 ? 1 : option[1];
	return LAYER_TCP_OPTION;
}

INLINE enum layer parse_udp(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(udp, 6);

	if (unlikely(!parse_enter_transport(packet, udp, 8)))
		return LAYER_MALFORMED;
	if (unlikely(packet->fragmented) && wire_16(udp + 4) > 8)
		packet->payload_len = wire_16(udp + 4) - 8;
	packet->offset += 8;
	if (likely(!packet->decap) || packet->payload_len < 8)
		return LAYER_DONE;
	switch (packet->key.port[1]) {
	case PORT_VXLAN:
	case PORT_VXLAN_LINUX:
		return LAYER_VXLAN;
	case PORT_GENEVE:
		return LAYER_GENEVE;
	case PORT_GRE:
		return LAYER_GRE;
	case PORT_GTP:
		return LAYER_GTP;
	default:
		return packet->key.port[0] == PORT_GTP ? LAYER_GTP : LAYER_DONE;
	}
}
