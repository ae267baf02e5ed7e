/* Lists the TCP and UDP packets of a capture for conversations.py. Usage: packets CAPTURE */
#include <inttypes.h>
#include <stdio.h>

#include "base/err.h"
#include "capture/link.h"
#include "output/spell.h"
#include "parse.h"

static void print_packet(const struct packet *packet, uint64_t time_us)
{
	const struct flow_key *key = &packet->key;

	for (int end = 0; end < 2; end++) {
		char address[SPELL_ROOM];

		*spell_address(address, key->address[end].bytes, key->ip_version) = '\0';
		printf("%s %u ", address, key->port[end]);
	}
	printf("%u %" PRIu64 " %u %u %u %u %u\n", key->protocol, time_us, packet->ip_len,
	       packet->payload_len, packet->seq, packet->tcp_flags & (TCP_SYN | TCP_ACK),
	       packet->mss);
}

static void list_frame(const struct capture_frame *frame)
{
	const struct frame bytes = { frame->data, frame->data + frame->captured };
	const struct link *link = link_find(frame->link_type);
	struct link_start start;
	struct packet packet;

	if (!link || link->unwrap)
		return;
	start = link_start(link, frame);
	packet_start(&packet, start.layer, start.offset, frame->length, start.point, false);
	if (parse_packet(&packet, &bytes) == PACKET_METERED)
		print_packet(&packet, frame->time_us);
}

int main(int argc, char **argv)
{
	struct capture_frame frame;
	struct capture capture;
	int result;

	if (argc != 2)
		return 2;
	result = capture_open(&capture, argv[1], NULL, NULL);
	if (!result) {
		while ((result = capture_next(&capture, &frame)) > 0)
			list_frame(&frame);
		capture_close(&capture);
	}
	if (result)
		err_note("%s: %s", argv[1], err_text());
	return result ? 1 : 0;
}
