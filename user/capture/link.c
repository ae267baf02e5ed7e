/* The layouts are those of https://www.tcpdump.org/linktypes.html. */
#include "capture/link.h"

#include <pcap/pcap.h>
#include <sys/param.h>

#include "base/mem.h"
#include "capture/bytes.h"
#include "capture/erf.h"
#include "capture/wifi.h"
#include "parse_link.h"

#define COOKED_OUTGOING 4
#define COOKED_LLC 4
#define COOKED_NETLINK 824
#define NFLOG_PAYLOAD 9

/* Drops a header of `size` bytes. */
static bool narrow(struct capture_frame *frame, uint32_t size, uint32_t link_type)
{
	if (size > frame->captured)
		return false;
	frame->data += size;
	frame->captured -= size;
	frame->length -= size;
	frame->link_type = link_type;
	return true;
}

/* Systems differ in the byte order of the family and in its number for IPv6, so IP itself tells. */
static bool unwrap_loopback(struct capture_frame *frame)
{
	return narrow(frame, 4, LINK_RAW);
}

static bool unwrap_pflog(struct capture_frame *frame)
{
	return frame->captured && narrow(frame, bytes_padded(frame->data[0]), LINK_RAW);
}

static bool unwrap_ppi(struct capture_frame *frame)
{
	return frame->captured >= 8 &&
	       narrow(frame, MAX(8, bytes_16(frame->data + 2, BYTES_LITTLE)),
		      bytes_32(frame->data + 4, BYTES_LITTLE));
}

/* What tcpdump on macOS writes by default. */
static bool unwrap_pktap(struct capture_frame *frame)
{
	return frame->captured >= 12 && narrow(frame, MAX(12, bytes_32(frame->data, BYTES_LITTLE)),
					       bytes_32(frame->data + 8, BYTES_LITTLE));
}

/* Attributes are in the writer's byte order, which shows in their small type numbers. */
static bool unwrap_nflog(struct capture_frame *frame)
{
	for (uint32_t at = 4; at + 4 <= frame->captured;) {
		const uint8_t *attribute = frame->data + at;
		bool big = !(attribute[2] & 0x3f);

		if (bytes_16(attribute + 2, big) == NFLOG_PAYLOAD)
			return narrow(frame, at + 4, LINK_RAW);
		at += MAX(4, bytes_padded(bytes_16(attribute, big)));
	}
	return false;
}

static const struct erf_payload {
	uint8_t type;
	uint8_t lead;  /* bytes before the frame */
	bool is_whole; /* the wire length is the frame's, and not that of one ATM cell */
	uint16_t link_type;
} erf_payloads[] = {
	{ 2, 2, true, LINK_ETHERNET },	{ 11, 2, true, LINK_ETHERNET },
	{ 16, 2, true, LINK_ETHERNET }, { 20, 2, true, LINK_ETHERNET },
	{ 1, 0, true, LINK_PPP_HDLC },	{ 10, 0, true, LINK_PPP_HDLC },
	{ 15, 0, true, LINK_PPP_HDLC }, { 19, 0, true, LINK_PPP_HDLC },
	{ 5, 4, true, LINK_PPP_HDLC },	{ 17, 4, true, LINK_PPP_HDLC },
	{ 22, 0, true, LINK_RAW },	{ 23, 0, true, LINK_RAW },
	{ 3, 4, false, LINK_ATM_LLC },	{ 4, 4, false, LINK_ATM_LLC },
	{ 9, 8, false, LINK_ATM_LLC },
};

static bool unwrap_erf(struct capture_frame *frame)
{
	const uint8_t *record = frame->data;
	uint32_t size = ERF_HEADER;

	if (frame->captured < ERF_HEADER)
		return false;
	for (bool more = record[8] & ERF_MORE; more; size += ERF_EXTENSION) {
		if (size >= frame->captured)
			return false;
		more = record[size] & ERF_MORE;
	}
	for (const struct erf_payload *payload = erf_payloads;
	     payload < erf_payloads + ARRAY_SIZE(erf_payloads); payload++) {
		if (payload->type != erf_type(record))
			continue;
		if (!narrow(frame, size + payload->lead, payload->link_type))
			return false;
		if (payload->is_whole) {
			frame->length = erf_wire_length(record);
			frame->captured = MIN(frame->captured, frame->length);
		}
		return true;
	}
	return narrow(frame, size, LINK_ERF_TYPES + erf_type(record));
}

static uint32_t cooked_layer(uint32_t device_type, uint32_t protocol)
{
	if (device_type == COOKED_NETLINK || (protocol < ETHERTYPE_MIN && protocol != COOKED_LLC))
		return LAYER_NOT_IP;
	return parse_ethertype(protocol);
}

/* `tcpdump -i any` sees a forwarded packet come in and go out. Version 1 tells only which. */
static uint32_t start_cooked(const struct capture_frame *frame, struct link_start *start)
{
	start->point = PACKET_PLACE(frame->data[1] % 8);
	return cooked_layer(bytes_16(frame->data + 2, BYTES_BIG),
			    bytes_16(frame->data + 14, BYTES_BIG));
}

/* Version 2 names the interface, so a bridge and its port are told apart as well. */
static uint32_t start_cooked2(const struct capture_frame *frame, struct link_start *start)
{
	uint32_t interface = bytes_32(frame->data + 4, BYTES_BIG);

	start->point = PACKET_PLACE(interface % 64 * 2 + (frame->data[10] == COOKED_OUTGOING)) |
		       (interface / 64 & 0xfff);
	return cooked_layer(bytes_16(frame->data + 8, BYTES_BIG), bytes_16(frame->data, BYTES_BIG));
}

/* PPP and Cisco HDLC are often saved under each other's number; the first byte tells. */
static uint32_t start_serial(const struct capture_frame *frame, struct link_start *start)
{
	if (frame->captured < 4 || (frame->data[0] & 0x7f) != 0x0f)
		return LAYER_PPP;
	start->offset = 4;
	return parse_ethertype(bytes_16(frame->data + 2, BYTES_BIG));
}

static const struct link links[] = {
	{ LINK_ETHERNET, LAYER_ETHERNET },
	{ LINK_RAW, LAYER_IP },
	{ 12, LAYER_IP }, /* raw, as most systems number it themselves */
	{ 14, LAYER_IP }, /* and as OpenBSD does */
	{ DLT_IPV4, LAYER_IP },
	{ DLT_IPV6, LAYER_IP },
	{ DLT_LINUX_SLL, .offset = 16, .start = start_cooked },
	{ DLT_LINUX_SLL2, .offset = 20, .start = start_cooked2 },
	{ DLT_NULL, .unwrap = unwrap_loopback },
	{ DLT_LOOP, .unwrap = unwrap_loopback },
	{ DLT_PPP, .start = start_serial },
	{ LINK_PPP_HDLC, .start = start_serial },
	{ DLT_C_HDLC, .start = start_serial },
	{ DLT_PPP_ETHER, LAYER_PPPOE },
	{ DLT_PPP_WITH_DIR, LAYER_PPP, 1 },
	{ DLT_FDDI, LAYER_LLC, 13 },
	{ LINK_ATM_LLC, LAYER_LLC },
	{ DLT_IPNET, LAYER_IP, 24 },
	{ DLT_IEEE802_11, .start = wifi_start },
	{ DLT_IEEE802_11_RADIO, .offset = 8, .start = wifi_start_radiotap },
	{ DLT_PRISM_HEADER, .offset = 8, .start = wifi_start_prism },
	{ DLT_IEEE802_11_RADIO_AVS, .offset = 8, .start = wifi_start_prism },
	{ DLT_PPI, .unwrap = unwrap_ppi },
	{ DLT_NFLOG, .unwrap = unwrap_nflog },
	{ DLT_PFLOG, .unwrap = unwrap_pflog },
	{ DLT_PKTAP, .unwrap = unwrap_pktap },
	{ LINK_ERF, .unwrap = unwrap_erf },
};

const struct link *link_find(uint32_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		if (links[i].type == type)
			return &links[i];
	return NULL;
}

int link_dlt(uint32_t type)
{
	if (type == LINK_RAW || type == 14)
		return DLT_RAW;
	return type == LINK_ATM_LLC ? DLT_ATM_RFC1483 : (int)type;
}

char *link_name(uint32_t type)
{
	const char *name = pcap_datalink_val_to_name(link_dlt(type));

	if (type >= LINK_ERF_TYPES && type < LINK_ERF_TYPES + ERF_MORE)
		return mem_printf("ERF type %u", type - LINK_ERF_TYPES);
	return name ? mem_printf("%s (%u)", name, type) : mem_printf("number %u", type);
}
