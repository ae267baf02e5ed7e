/*
 * Lists the flows of a capture for conversations.py, with more of their payload sizes than the
 * meter keeps. Usage: segments CAPTURE
 */
#include <stdio.h>

#include "base/err.h"
#include "base/mem.h"
#include "capture/link.h"
#include "meter.h"
#include "meter/offline.h"
#include "meter/table.h"
#include "output/spell.h"
#include "parse.h"

#define MAX_SEGMENTS 300 /* enough to start from the middle */

struct segments {
	int32_t header_len; /* of the first */
	size_t count;
	int32_t size[MAX_SEGMENTS];
};

struct listing {
	struct table table;
	struct segments *segments; /* by entry number */
	size_t capacity;
};

static void print_flow(const struct listing *listing, uint32_t number)
{
	const struct table_entry *entry = table_entry(&listing->table, number);
	const struct segments *segments = &listing->segments[number];
	const struct flow *flow = &entry->flow;

	for (int end = 0; end < 2; end++) {
		char address[SPELL_ROOM];

		*spell_address(address, entry->key.address[end].bytes, entry->key.ip_version) = 0;
		printf("%s %u ", address, entry->key.port[end]);
	}
	printf("%u %d %d %d %d", flow->protocol, flow_has_handshake(flow),
	       flow->side[0].packets && flow->side[1].packets, flow_has_teardown(flow),
	       segments->header_len);
	for (size_t i = 0; i < segments->count; i++)
		printf(" %d", segments->size[i]);
	putchar('\n');
}

static void count_packet(struct flow *flow, struct segments *segments, const struct packet *packet,
			 uint64_t time_us)
{
	static const struct meter_rules rules = { .split = true, .assume_mtu = true };
	struct meter_work work;

	meter_admit(flow, packet, time_us, &rules, &work);
	do {
		if (!meter_step(flow, &work))
			continue;
		if (!segments->count)
			segments->header_len = work.header_len;
		if (segments->count < MAX_SEGMENTS)
			segments->size[segments->count++] = flow->size[flow->segments - 1];
		flow->segments = 1; /* so that the early segments never run out */
	} while (!work.done);
}

static void take_packet(struct listing *listing, const struct packet *packet, uint64_t time_us)
{
	const struct hash_secret secret = hash_secret(0);
	uint32_t hash = hash_key(&secret, &packet->key);
	uint32_t number = table_find(&listing->table, &packet->key, hash);
	enum lifecycle_role role = LIFECYCLE_SUCCESSOR;
	struct flow *flow;

	if (number == TABLE_NONE) {
		number = table_add(&listing->table, &packet->key, hash);
		mem_reserve(listing->segments, listing->capacity, number + 1);
		flow = &table_entry(&listing->table, number)->flow;
	} else {
		flow = &table_entry(&listing->table, number)->flow;
		role = lifecycle_judge(flow, packet, time_us, LIFECYCLE_DEFAULT_TIMEOUT_US);
		if (role == LIFECYCLE_SUCCESSOR)
			print_flow(listing, number);
	}
	if (role == LIFECYCLE_SUCCESSOR) {
		lifecycle_begin(flow, packet, time_us);
		listing->segments[number] = (struct segments){ 0 };
	}
	if (role == LIFECYCLE_SUCCESSOR || role == LIFECYCLE_MEMBER)
		count_packet(flow, &listing->segments[number], packet, time_us);
}

static void take_frame(struct listing *listing, const struct capture_frame *frame)
{
	const struct frame bytes = { frame->data, frame->data + frame->captured };
	const struct link *link = link_find(frame->link_type);
	struct link_start start;
	struct packet packet;

	if (!link || link->unwrap)
		return;
	start = link_start(link, frame);
	packet_start(&packet, start.layer, start.offset, frame->length, start.point, false);
	if (parse_packet(&packet, &bytes) != PACKET_METERED)
		return;
	packet_orient(&packet);
	take_packet(listing, &packet, frame->time_us);
}

int main(int argc, char **argv)
{
	struct listing listing = { 0 };
	struct capture_frame frame;
	struct capture capture;
	int result;

	if (argc != 2)
		return 2;
	table_init(&listing.table, OFFLINE_DEFAULT_MAX_FLOWS);
	result = capture_open(&capture, argv[1], NULL, NULL);
	if (!result) {
		while ((result = capture_next(&capture, &frame)) > 0)
			take_frame(&listing, &frame);
		capture_close(&capture);
	}
	for (uint32_t number = 0; number < listing.table.used; number++)
		print_flow(&listing, number);
	if (result)
		err_note("%s: %s", argv[1], err_text());
	table_free(&listing.table);
	free(listing.segments);
	return result ? 1 : 0;
}
