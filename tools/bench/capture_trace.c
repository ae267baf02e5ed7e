/*
 * Writes the benchmark's trace: copies of the conversations in real captures, each under addresses
 * of its own, shuffled together so that all are open at once. That is the worst case for a cache.
 *
 *	capture_trace PACKETS FLOWS mixed|ipv6 PATH... > trace.pcap
 */
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <pcap/pcap.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"
#include "capture/link.h"
#include "capture/list.h"
#include "meter/table.h"
#include "parse.h"

#define SNAP_LENGTH 128
#define ETHERNET_HEADER 14
#define START_SECOND 1700000000
#define DURATION_US (50 * US_PER_SECOND) /* within every meter's idle timeout */
#define MAX_FLOWS (1 << 24)		 /* the clients are 10.0.0.0/8 */

/* A packet from its transport header on. */
struct segment {
	uint8_t bytes[SNAP_LENGTH];
	uint32_t length;
	bool from_client;
};

struct conversation {
	struct flow_key key;
	uint8_t client_side;
	struct segment *segments;
	size_t count;
	size_t capacity;
};

struct library {
	struct conversation *conversations;
	size_t count;
	size_t capacity;
};

/* One flow of the trace. */
struct copy {
	const struct conversation *of;
	uint32_t packets;
};

static struct conversation *find_conversation(struct library *library, struct table *table,
					      const struct packet *packet)
{
	struct hash_secret secret = hash_secret(0);
	uint32_t hash = hash_key(&secret, &packet->key);
	uint32_t number = table_find(table, &packet->key, hash);

	if (number == TABLE_NONE) {
		number = table_add(table, &packet->key, hash);
		mem_reserve(library->conversations, library->capacity, library->count + 1);
		library->conversations[library->count++] =
			(struct conversation){ packet->key, packet->side };
	}
	return &library->conversations[library->count - table->count + number];
}

static void add_frame(struct library *library, struct table *table,
		      const struct capture_frame *frame)
{
	struct frame bytes = { frame->data, frame->data + frame->captured };
	struct conversation *conversation;
	struct segment *segment;
	struct packet packet;
	uint32_t header, offset;

	packet_start(&packet, LAYER_ETHERNET, 0, frame->length, PACKET_INGRESS, false);
	if (frame->link_type != LINK_ETHERNET || parse_packet(&packet, &bytes) != PACKET_METERED ||
	    packet.fragmented || packet.ip_len > IP_MAXPACKET - sizeof(struct ip6_hdr))
		return;
	header = packet.key.protocol == PROTOCOL_TCP ? 20 + packet.options_len : 8;
	offset = packet.ip_offset + packet.ip_len - packet.payload_len - header;
	packet_orient(&packet);
	conversation = find_conversation(library, table, &packet);
	mem_reserve(conversation->segments, conversation->capacity, conversation->count + 1);
	segment = &conversation->segments[conversation->count++];
	*segment = (struct segment){ .length = header + packet.payload_len,
				     .from_client = packet.side == conversation->client_side };
	memcpy(segment->bytes, frame->data + offset, MIN(frame->captured - offset, SNAP_LENGTH));
}

static int add_capture(struct library *library, const char *path)
{
	struct capture_frame frame;
	struct capture capture;
	struct table table;

	if (capture_open(&capture, path, NULL, NULL))
		return err_prefix("%s", path);
	table_init(&table, MAX_FLOWS);
	while (capture_next(&capture, &frame) > 0)
		add_frame(library, &table, &frame);
	table_free(&table);
	capture_close(&capture);
	return 0;
}

/*
 * Draws conversations until they hold enough packets, trading short ones for longer if need be.
 * Then deals packets a round at a time, so that the longest are all cut at one length.
 */
static int plan(const struct library *library, struct copy *copies, uint32_t flows,
		uint32_t packets, uint32_t *order)
{
	struct rng rng = rng_seed(1, 0);
	uint64_t held = 0;
	uint32_t dealt = 0;

	for (uint64_t draw = 0; flows && (draw < flows || held < packets); draw++) {
		const struct conversation *pick =
			&library->conversations[rng_below(&rng, library->count)];
		struct copy *copy = &copies[draw % flows];
		size_t before = copy->of ? copy->of->count : 0;

		if (draw > 1000ULL * flows)
			return err_set("the conversations are too short; ask for more flows");
		if (pick->count > before) {
			held += pick->count - before;
			copy->of = pick;
		}
	}
	for (uint32_t round = 0; dealt < packets; round++)
		for (uint32_t flow = 0; flow < flows && dealt < packets; flow++)
			if (round < copies[flow].of->count)
				order[dealt++] = flow;
	rng_shuffle(&rng, order, packets);
	return 0;
}

static uint32_t put_ipv4(uint8_t *out, const uint32_t *ends, uint8_t protocol, uint32_t length)
{
	struct iphdr ip = { .version = 4,
			    .ihl = 5,
			    .tot_len = htons(sizeof(ip) + length),
			    .ttl = 64,
			    .protocol = protocol,
			    .saddr = htonl(ends[0]),
			    .daddr = htonl(ends[1]) };
	uint32_t sum = 0;

	for (size_t at = 0; at < sizeof(ip); at += 2)
		sum += wire_16((const uint8_t *)&ip + at);
	ip.check = htons(0xffff - sum % 0xffff);
	memcpy(out, &ip, sizeof(ip));
	return sizeof(ip);
}

static uint32_t put_ipv6(uint8_t *out, const uint32_t *ends, uint8_t protocol, uint32_t length)
{
	struct ip6_hdr ip = { 0 };

	ip.ip6_vfc = 6 << 4;
	ip.ip6_plen = htons(length);
	ip.ip6_nxt = protocol;
	ip.ip6_hlim = 64;
	ip.ip6_src.s6_addr32[0] = ip.ip6_dst.s6_addr32[0] = htonl(0x20010db8);
	ip.ip6_src.s6_addr32[3] = htonl(ends[0]);
	ip.ip6_dst.s6_addr32[3] = htonl(ends[1]);
	memcpy(out, &ip, sizeof(ip));
	return sizeof(ip);
}

static void put_packet(pcap_dumper_t *out, struct copy *copy, uint32_t flow, bool all_ipv6,
		       uint64_t time_us)
{
	const struct segment *segment = &copy->of->segments[copy->packets++];
	uint32_t client = 0x0a000000 | flow, server = 0xc6120000 | flow % 50021; /* RFC 2544 */
	uint32_t ends[2] = { segment->from_client ? client : server,
			     segment->from_client ? server : client };
	bool ipv6 = all_ipv6 || copy->of->key.ip_version == 6;
	uint8_t frame[SNAP_LENGTH] = {
		2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, ipv6 ? 0x86 : 0x08, ipv6 ? 0xdd : 0
	};
	uint32_t size = ETHERNET_HEADER + (ipv6 ? put_ipv6 : put_ipv4)(frame + ETHERNET_HEADER,
								       ends, copy->of->key.protocol,
								       segment->length);
	struct pcap_pkthdr header = {
		.ts = { START_SECOND + time_us / US_PER_SECOND, time_us % US_PER_SECOND },
		.caplen = MIN(size + segment->length, SNAP_LENGTH),
		.len = size + segment->length,
	};

	memcpy(frame + size, segment->bytes, SNAP_LENGTH - size);
	pcap_dump((u_char *)out, &header, frame);
}

static int write_trace(const struct library *library, uint32_t packets, uint32_t flows,
		       bool all_ipv6)
{
	struct copy *copies = mem_alloc(flows, sizeof(*copies));
	uint32_t *order = mem_alloc(packets, sizeof(*order));
	pcap_t *pcap = pcap_open_dead(DLT_EN10MB, SNAP_LENGTH);
	pcap_dumper_t *out = pcap_dump_open(pcap, "-");
	int result = plan(library, copies, flows, packets, order);

	for (uint32_t i = 0; i < packets && !result; i++)
		put_packet(out, &copies[order[i]], order[i], all_ipv6, i * DURATION_US / packets);
	if (!result && pcap_dump_flush(out))
		result = err_set("cannot write the trace: %m");
	pcap_dump_close(out);
	pcap_close(pcap);
	free(copies);
	free(order);
	return result;
}

static int run(int argc, char **argv)
{
	static struct capture_list captures;
	static struct library library;
	uint64_t packets, flows;

	if (argc < 5)
		return err_misuse("usage: capture_trace PACKETS FLOWS mixed|ipv6 PATH...");
	if (text_parse_whole(argv[2], 1, MAX_FLOWS, &flows) ||
	    text_parse_whole(argv[1], flows, INT32_MAX, &packets))
		return -1;
	for (int i = 4; i < argc; i++)
		if (capture_list_add(&captures, argv[i]))
			return -1;
	for (size_t i = 0; i < captures.count; i++)
		if (add_capture(&library, captures.file[i].path))
			return -1;
	if (!library.count)
		return err_set("the captures hold no TCP or UDP over Ethernet");
	return write_trace(&library, packets, flows, strcmp(argv[3], "ipv6") == 0);
}

int main(int argc, char **argv)
{
	if (!run(argc, argv))
		return 0;
	err_note("%s", err_text());
	return 1;
}
