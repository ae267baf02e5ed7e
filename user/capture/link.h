/* Link types: how to get from the start of a captured frame to a header that the parser knows. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "capture/capture.h"
#include "packet.h"

/* The LINKTYPE_ numbers that more than the table needs. */
#define LINK_ETHERNET 1
#define LINK_PPP_HDLC 50
#define LINK_ATM_LLC 100
#define LINK_RAW 101
#define LINK_ERF 197
/* Ours, for an ERF record of a type that we cannot read: add the type. */
#define LINK_ERF_TYPES 0x10000

/* The end of parsing, beside those of enum layer, for a frame of protected Wi-Fi. */
#define LINK_LAYER_ENCRYPTED (LAYER_DONE + PACKET_FATES)

/* Where the parser starts. */
struct link_start {
	uint32_t layer; /* enum layer */
	uint32_t offset;
	uint32_t point;
	uint32_t next; /* where a further packet of an aggregated Wi-Fi frame starts, or 0 */
};

/* A type has one of the two functions, or neither if `layer` is at a fixed `offset`. */
struct link {
	uint32_t type;
	uint32_t layer;
	uint32_t offset;
	/* Narrows the frame to one of another type inside it. False if it is too short. */
	bool (*unwrap)(struct capture_frame *frame);
	/* Returns the layer. `start` comes with the table's offset, and PACKET_INGRESS. */
	uint32_t (*start)(const struct capture_frame *frame, struct link_start *start);
};

/* NULL for a type that we cannot read. */
const struct link *link_find(uint32_t type);
/* "NETLINK (253)", for the caller to free. */
char *link_name(uint32_t type);
/* libpcap's number for a type. */
int link_dlt(uint32_t type);

static inline struct link_start link_start(const struct link *link,
					   const struct capture_frame *frame)
{
	struct link_start start = { link->layer, link->offset, PACKET_INGRESS };

	if (link->start)
		start.layer = frame->captured < link->offset ? LAYER_TRUNCATED
							     : link->start(frame, &start);
	return start;
}
