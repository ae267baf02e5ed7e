/*
 * Sends UDP packets of random flows between two test addresses out of a veth, as fast as it can.
 * They are for another station's MAC address, so the receiver's stack drops them at once.
 * Usage: blast IFACE FLOWS PACKETS
 */
#include <arpa/inet.h>
#include <asm/byteorder.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/udp.h>

#include "base/clock.h"
#include "base/rng.h"
#include "tools/bench/trial.h"

#define BATCH 64
#define PORTS 50000

struct frame {
	struct ethhdr ethernet;
	struct iphdr ip;
	struct udphdr udp;
	char payload[86];
} __attribute__((packed));

static const struct frame blank = {
	{ { 2, 0, 0, 0, 0, 9 }, { 2, 0, 0, 0, 0, 2 }, __constant_htons(ETH_P_IP) },
	{ .version = 4,
	  .ihl = 5,
	  .tot_len = __constant_htons(sizeof(struct frame) - ETH_HLEN),
	  .ttl = 1,
	  .protocol = IPPROTO_UDP,
	  .saddr = __constant_htonl(0x0a4d0002),
	  .daddr = __constant_htonl(0x0a4d0001) },
	{ .len = __constant_htons(sizeof(struct udphdr) + sizeof(blank.payload)) },
};

int main(int argc, char **argv)
{
	int fd = socket(AF_PACKET, SOCK_RAW, 0);
	struct sockaddr_ll link = { AF_PACKET, 0, argc == 4 ? if_nametoindex(argv[1]) : 0 };
	struct mmsghdr message[BATCH] = { 0 };
	struct rng rng = rng_seed(1, 0);
	struct frame frame[BATCH];
	struct iovec part[BATCH];
	uint64_t flows, packets, sent = 0, start_us = clock_us(CLOCK_MONOTONIC);

	trial_need(link.sll_ifindex && !bind(fd, (struct sockaddr *)&link, sizeof(link)));
	flows = strtoull(argv[2], NULL, 10);
	packets = strtoull(argv[3], NULL, 10);
	for (int i = 0; i < BATCH; i++) {
		frame[i] = blank;
		part[i] = (struct iovec){ &frame[i], sizeof(*frame) };
		message[i].msg_hdr = (struct msghdr){ .msg_iov = &part[i], .msg_iovlen = 1 };
	}
	while (sent < packets) {
		int count = packets - sent < BATCH ? packets - sent : BATCH;

		for (int i = 0; i < count; i++) {
			uint64_t flow = rng_below(&rng, flows);

			frame[i].udp.source = htons(10000 + flow % PORTS);
			frame[i].udp.dest = htons(1000 + flow / PORTS);
		}
		count = sendmmsg(fd, message, count, 0);
		trial_need(count > 0);
		sent += count;
	}
	printf("{\"packets_a_second\": %.0f}\n",
	       1e6 * sent / (clock_us(CLOCK_MONOTONIC) - start_us));
	return 0;
}
