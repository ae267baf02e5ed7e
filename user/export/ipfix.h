/* Sends flow records to an IPFIX collector, from a thread of their own. */
#pragma once

#include <stdint.h>

#include "export/outbox.h"
#include "meter/record.h"

#define IPFIX_DEFAULT_ACTIVE_US 60000000

struct ipfix_settings {
	const char *collector; /* as collector_parse() takes it; NULL for no export */
	uint64_t active_us;    /* how often a meter is to cut interim records */
};

struct ipfix;

/*
 * A `live` export never waits, and its collector may come and go. Any other fails here if the
 * collector is away, and then waits for it as a patient outbox does.
 */
struct ipfix *ipfix_open(const char *collector, bool live);

/*
 * Takes a finished or an interim record, and sends what flow.exported does not cover.
 * `class_name` may be NULL, and `interface` 0.
 */
void ipfix_write(struct ipfix *ipfix, const struct record *record, const char *class_name,
		 uint32_t interface);
/* Queues the message that is being filled. */
void ipfix_flush(struct ipfix *ipfix);
struct outbox *ipfix_outbox(struct ipfix *ipfix);

/* As outbox_close(). Takes NULL. */
int ipfix_close(struct ipfix *ipfix);
