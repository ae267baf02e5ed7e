/*
 * Any bytes as a frame of any link type, in a buffer of exactly their size: no read outside it,
 * and nothing metered but TCP or UDP of a possible length. The first byte picks the settings.
 */
#include <stdlib.h>

#include "capture/wifi.h"
#include "parse.h"

static void parse(const struct capture_frame *frame, const struct link_start *start, bool decap)
{
	struct frame bytes = { frame->data, frame->data + frame->captured };
	struct packet packet;

	packet_start(&packet, start->layer, start->offset, frame->length, start->point, decap);
	if (parse_packet(&packet, &bytes) != PACKET_METERED)
		return;
	if ((packet.key.protocol != PROTOCOL_TCP && packet.key.protocol != PROTOCOL_UDP) ||
	    packet.ip_len > PARSE_MAX_IP_LEN ||
	    (!packet.fragmented && packet.payload_len >= packet.ip_len))
		abort();
}

/* Ethernet comes first. */
static const struct link *nth_link(unsigned int n)
{
	static const struct link *known[UINT8_MAX];
	static size_t count;

	for (uint32_t type = count ? UINT16_MAX : 1; type < UINT16_MAX; type++)
		if ((known[count] = link_find(type)))
			count++;
	return count ? known[n % count] : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct capture_frame frame;
	struct link_start start;
	const struct link *link;

	if (!size)
		return 0;
	frame = (struct capture_frame){ bytes + 1, size - 1,
					size - 1 + (bytes[0] & 2 ? 70000 : 0) };
	link = nth_link(bytes[0] >> 2);
	for (int depth = 0; link && link->unwrap; depth++)
		link = depth < 4 && link->unwrap(&frame) ? link_find(frame.link_type) : NULL;
	if (!link)
		return 0;
	for (start = link_start(link, &frame);; start.layer = wifi_next(&frame, &start)) {
		parse(&frame, &start, bytes[0] & 1);
		if (!start.next)
			return 0;
	}
}
