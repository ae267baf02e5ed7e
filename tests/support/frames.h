/* Ethernet frames made to order, and the flows that the capture path finds in them. */
#pragma once

#include <stdio.h>

#include "meter/offline.h"
#include "packet.h"

#define FRAMES_MAX_BYTES 66000

/* All zeroes is an empty IPv4 TCP segment from client 0, port 40000, to the server's port 443. */
struct frames_spec {
	uint64_t time_us;
	uint32_t client;
	bool back; /* from the server */
	bool udp;
	bool ipv6;
	uint8_t flags;
	uint8_t traffic_class;
	uint8_t extensions; /* IPv6 headers, or words of IPv4 options */
	uint16_t vlan[2];
	uint16_t mss;
	uint16_t fragment_id;
	uint16_t fragment_offset; /* with it, the payload follows the IP header */
	bool more_fragments;
	bool no_ip_length;
	uint32_t seq;
	uint32_t ack;
	uint32_t payload;
};

/* Returns the length. `frame` has room for the headers and the payload. */
size_t frames_build(const struct frames_spec *spec, uint8_t *frame);
/* 0 over a header with a right checksum. */
uint16_t frames_checksum(const uint8_t *header, size_t size);

/* A pcap in memory, which lasts until frames_close(). */
struct frames_file {
	FILE *stream;
	char path[32];
};

void frames_open(struct frames_file *file);
void frames_write(struct frames_file *file, const uint8_t *frame, size_t size, uint64_t time_us);
void frames_close(struct frames_file *file);

/* All zeroes is an empty list. Snapshots are not kept. */
struct frames_flows {
	struct record *record;
	size_t count;
	size_t capacity;
	struct offline_totals totals;
};

/* A record_handler for a struct frames_flows. */
int frames_collect(void *flows, const struct record *records, size_t count);
/* By start, and then by key. */
void frames_sort(struct frames_flows *flows);
void frames_free(struct frames_flows *flows);

/* The sorted flows of these packets, with default settings. */
struct frames_flows frames_meter(const struct frames_spec *specs, size_t count);
int64_t frames_feature(const struct record *record, const char *name);
