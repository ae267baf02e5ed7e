/*
 * Tunnel headers. Each parser moves the cursor past its header and returns the next layer. UDP
 * that only shares a tunnel's port stays the plain UDP packet that it is.
 */
#pragma once

#include "parse_ip.h"
#include "parse_link.h"

#define GRE_CHECKSUM 0x8000
#define GRE_ROUTING 0x4000
#define GRE_KEY 0x2000
#define GRE_SEQUENCE 0x1000
#define GRE_ACK 0x0080
#define GRE_ERSPAN 0x88be
#define GRE_ERSPAN_III 0x22eb

/* What a tunnel's own type field says: an EtherType, never an 802.3 length. */
INLINE enum layer parse_tunnel_type(__u32 type)
{
	return type < ETHERTYPE_MIN ? LAYER_NOT_IP : parse_ethertype(type);
}

INLINE enum layer parse_gre(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(gre, 4);
	__u32 flags = wire_16(gre), type = wire_16(gre + 2);
	bool erspan = type == GRE_ERSPAN || type == GRE_ERSPAN_III;

	if (flags & GRE_ROUTING || (flags & 7) > 1 || !(erspan || packet->decap))
		return packet->key.protocol == PROTOCOL_UDP ? LAYER_DONE : LAYER_NOT_TCP_UDP;
	packet->offset += 4 + (flags & GRE_CHECKSUM) / (GRE_CHECKSUM / 4) +
			  (flags & GRE_KEY) / (GRE_KEY / 4) +
			  (flags & GRE_SEQUENCE) / (GRE_SEQUENCE / 4) +
			  (flags & GRE_ACK) / (GRE_ACK / 4);
	/* Type I has neither a sequence number nor a header of its own. */
	if (type == GRE_ERSPAN && !(flags & GRE_SEQUENCE))
		return LAYER_ETHERNET;
	return erspan ? LAYER_ERSPAN : parse_tunnel_type(type);
}

/* Types II and III, which the header calls versions 1 and 2. */
INLINE enum layer parse_erspan(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(erspan, 12);
	bool has_subheader = erspan[11] & 1, carries_ip = (erspan[10] >> 2 & 31) == 2;

	if (erspan[0] >> 4 != 2)
		return parse_shim(packet, 8);
	packet->offset += has_subheader ? 20 : 12;
	return carries_ip ? LAYER_IP : LAYER_ETHERNET;
}

INLINE enum layer parse_vxlan(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(vxlan, 1);

	return vxlan[0] & 0x08 && packet->payload_len >= 8 + 14 ? parse_shim(packet, 8)
								: LAYER_DONE;
}

INLINE enum layer parse_geneve(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(geneve, 4);
	__u32 header_len = 8 + (geneve[0] & 63) * 4;
	enum layer next = parse_tunnel_type(wire_16(geneve + 2));

	if (geneve[0] >> 6 || header_len >= packet->payload_len || next == LAYER_NOT_IP)
		return LAYER_DONE;
	packet->offset += header_len;
	return next;
}

/* Only version 1's G-PDU carries a user's packet (3GPP TS 29.281). */
INLINE enum layer parse_gtp(struct packet *packet, const struct frame *frame)
{
	const __u8 *gtp;

	if (packet->payload_len < 8 + 20)
		return LAYER_DONE;
	gtp = frame_read(frame, packet->offset, 12);
	if (!gtp)
		return LAYER_TRUNCATED;
	if (gtp[0] >> 4 != 3 || gtp[1] != 0xff)
		return LAYER_DONE;
	packet->offset += gtp[0] & 7 ? 12 : 8;
	return gtp[0] & 4 && gtp[11] ? LAYER_GTP_EXTENSION : LAYER_IP;
}

/* It starts with its length in words, and ends with the type of the next. */
INLINE enum layer parse_gtp_extension(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(extension, 1);
	__u32 len = extension[0] * 4;
	const __u8 *next;

	if (!len)
		return LAYER_MALFORMED;
	next = frame_read(frame, packet->offset + len - 1, 1);
	if (!next)
		return LAYER_TRUNCATED;
	packet->offset += len;
	return *next ? LAYER_GTP_EXTENSION : LAYER_IP;
}
