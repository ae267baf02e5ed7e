/* The connection to an IPFIX collector. No call but collector_parse() records an error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct collector {
	char *host;
	char *port;
	bool tcp;
	int fd;		 /* or -1 */
	size_t attempts; /* each goes to the host's next address */
	size_t address_count;
	bool unproven;	  /* UDP to another host, before the first message */
	uint64_t sent_us; /* of the latest datagram */
};

/* [tcp://|udp://]HOST[:PORT], with an IPv6 address in brackets. The host must resolve. */
int collector_parse(struct collector *collector, const char *text);
void collector_free(struct collector *collector);

/* Each returns 0 or an errno. Any but EAGAIN, after a wait for room, leaves it disconnected. */
int collector_connect(struct collector *collector);
/* Sends from `*done` on, and advances it. A message that failed is to be sent again whole. */
int collector_send(struct collector *collector, const void *message, size_t size, size_t *done);
