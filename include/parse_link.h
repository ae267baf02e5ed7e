/* Headers below IP. Each parser moves the cursor past its header and returns the next layer. */
#pragma once

#include "frame.h"

#define ETHERTYPE_MIN 0x0600 /* below it, the field is an 802.3 length */

INLINE enum layer parse_ethertype(__u32 type)
{
	if (likely(type == 0x0800))
		return LAYER_IPV4;
	if (likely(type == 0x86dd))
		return LAYER_IPV6;
	switch (type) {
	case 0x8100:
	case 0x88a8:
	case 0x9100:
		return LAYER_VLAN;
	case 0x8847:
	case 0x8848:
		return LAYER_MPLS;
	case 0x8864:
		return LAYER_PPPOE;
	case 0x880b:
		return LAYER_PPP;
	case 0x6558:
		return LAYER_ETHERNET;
	case 0x8926:
		return LAYER_VNTAG;
	case 0x88e7:
		return LAYER_PBB;
	case 0x8903:
		return LAYER_FABRICPATH;
	default:
		return type < ETHERTYPE_MIN || type == 0x8870 ? LAYER_LLC : LAYER_NOT_IP;
	}
}

/* A header of `len` bytes that ends with an EtherType. */
INLINE enum layer parse_typed(struct packet *packet, const struct frame *frame, __u32 len)
{
	FRAME_HEADER(header, len);

	packet->offset += len;
	return parse_ethertype(wire_16(header + len - 2));
}

INLINE enum layer parse_ethernet(struct packet *packet, const struct frame *frame)
{
	return parse_typed(packet, frame, 14);
}

INLINE enum layer parse_vlan(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(tag, 4);

	packet_add_vlan(packet, wire_16(tag));
	packet->offset += 4;
	return parse_ethertype(wire_16(tag + 2));
}

/* A header of `len` bytes that says nothing of use, before a whole Ethernet frame. */
INLINE enum layer parse_shim(struct packet *packet, __u32 len)
{
	packet->offset += len;
	return LAYER_ETHERNET;
}

/* Only SNAP with an organisation code of 0 or 0xf8 carries an EtherType (RFC 1042, 802.1H). */
INLINE enum layer parse_llc(struct packet *packet, const struct frame *frame)
{
	const __u8 *llc = frame_read(frame, packet->offset, 8);

	if (!llc)
		return packet->offset + 8 > packet->frame_len ? LAYER_NOT_IP : LAYER_TRUNCATED;
	if (wire_32(llc) != 0xaaaa0300 || llc[4] || (llc[5] && llc[5] != 0xf8))
		return LAYER_NOT_IP;
	packet->offset += 8;
	return parse_ethertype(wire_16(llc + 6));
}

/* MPLS does not name its payload, so the first nibble tells (RFC 4385). */
INLINE enum layer parse_mpls(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(label, 5);

	packet->offset += 4;
	if (!(label[2] & 1))
		return LAYER_MPLS;
	switch (label[4] >> 4) {
	case 4:
		return LAYER_IPV4;
	case 6:
		return LAYER_IPV6;
	case 0:
		return parse_shim(packet, 4);
	default:
		return LAYER_NOT_IP;
	}
}

INLINE enum layer parse_pppoe(struct packet *packet)
{
	packet->offset += 6;
	return LAYER_PPP;
}

/* With or without the address and control bytes, and with a protocol of one byte or two. */
INLINE enum layer parse_ppp(struct packet *packet, const struct frame *frame)
{
	FRAME_HEADER(ppp, 2);
	bool compressed = ppp[0] & 1;

	if (wire_16(ppp) == 0xff03) {
		packet->offset += 2;
		return LAYER_PPP;
	}
	packet->offset += compressed ? 1 : 2;
	switch (compressed ? ppp[0] : wire_16(ppp)) {
	case 0x21:
		return LAYER_IPV4;
	case 0x57:
		return LAYER_IPV6;
	case 0x281:
	case 0x283:
		return LAYER_MPLS;
	default:
		return LAYER_NOT_IP;
	}
}
