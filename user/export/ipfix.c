#include "export/ipfix.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/rng.h"
#include "export/collector.h"
#include "export/message.h"
#include "meter.h"
#include "output/anonymize.h"

/* A collector that restarts unnoticed cannot read UDP until it has the templates again. */
#define TEMPLATE_REFRESH_US (5 * US_PER_SECOND)
/* UDP has no flow control, and a collector's socket holds about 90 messages by default. */
#define BURST_MESSAGES 8
#define BURST_PAUSE_US 2000

/* flowEndReason, by enum flow_end. */
static const uint8_t end_reasons[] = {
	[FLOW_END_TIMEOUT] = 1, [FLOW_OPEN] = 2,     [FLOW_END_FIN] = 3,     [FLOW_END_RST] = 3,
	[FLOW_END_RESTART] = 3, [FLOW_END_STOP] = 4, [FLOW_END_EVICTED] = 5,
};

struct ipfix {
	struct outbox *outbox;
	char list[2 * MESSAGE_MAX_BYTES]; /* the records of the next message */
	struct outbox_parcel parcel;
	size_t message_bytes;

	/* The courier's. */
	struct collector collector;
	struct message_stream *stream;
	const uint8_t *message; /* on its way, or NULL */
	size_t size;
	size_t done;
	bool is_templates;
	uint64_t templates_due_us;
	uint64_t messages;
};

static int start_session(struct ipfix *ipfix)
{
	int error = collector_connect(&ipfix->collector);

	if (error)
		return error;
	message_stream_free(ipfix->stream);
	ipfix->stream = message_stream_new();
	ipfix->message = NULL;
	ipfix->templates_due_us = 0;
	return 0;
}

static void compose(struct ipfix *ipfix, const struct outbox_parcel *parcel)
{
	uint64_t now_us = clock_us(CLOCK_MONOTONIC);

	ipfix->done = 0;
	ipfix->is_templates = now_us >= ipfix->templates_due_us;
	if (ipfix->is_templates) {
		ipfix->message = message_templates(ipfix->stream, &ipfix->size);
		ipfix->templates_due_us =
			ipfix->collector.tcp ? UINT64_MAX : now_us + TEMPLATE_REFRESH_US;
	} else {
		ipfix->message =
			message_records(ipfix->stream, parcel->data, parcel->size, &ipfix->size);
	}
}

static int deliver(void *context, struct outbox_parcel *parcel)
{
	struct ipfix *ipfix = context;
	int error = ipfix->collector.fd < 0 ? start_session(ipfix) : 0;

	if (error)
		return error;
	if (!ipfix->message)
		compose(ipfix, parcel);
	error = collector_send(&ipfix->collector, ipfix->message, ipfix->size, &ipfix->done);
	if (error || ipfix->done < ipfix->size)
		return error;
	ipfix->message = NULL;
	if (!ipfix->is_templates)
		*parcel = (struct outbox_parcel){ 0 };
	/* Once the queue is filling up, the risk of loss at the collector is the lesser one. */
	if (!ipfix->collector.tcp && ++ipfix->messages % BURST_MESSAGES == 0 &&
	    outbox_pressure(ipfix->outbox) < 0.5)
		usleep(BURST_PAUSE_US);
	return 0;
}

/* Sends the templates to each of the collector's addresses, until one takes them. */
static int greet(struct ipfix *ipfix, const char *collector)
{
	int error = 0;

	for (size_t i = 0; i < ipfix->collector.address_count; i++) {
		error = deliver(ipfix, &ipfix->parcel);
		if (!error)
			return 0;
	}
	return err_set("cannot send to the IPFIX collector at %s: %s; start it first", collector,
		       strerror(error));
}

struct ipfix *ipfix_open(const char *collector, bool live)
{
	struct ipfix *ipfix = mem_alloc(1, sizeof(*ipfix));
	char *name = mem_printf("IPFIX to %s", collector);

	ipfix->outbox = outbox_open(name, deliver, ipfix);
	ipfix->parcel.data = ipfix->list;
	free(name);
	if (!live)
		outbox_set_patient(ipfix->outbox, true);
	if (collector_parse(&ipfix->collector, collector) || (!live && greet(ipfix, collector))) {
		ipfix_close(ipfix);
		return NULL;
	}
	return ipfix;
}

void ipfix_flush(struct ipfix *ipfix)
{
	if (ipfix->parcel.records)
		outbox_put(ipfix->outbox, ipfix->parcel);
	ipfix->parcel = (struct outbox_parcel){ ipfix->list };
	ipfix->message_bytes = 0;
}

static void add_record(struct ipfix *ipfix, const struct message_fields *fields, const char *name)
{
	size_t bytes = message_record_bytes(fields);
	char *end;

	if (MESSAGE_HEADER_BYTES + ipfix->message_bytes + bytes > MESSAGE_MAX_BYTES)
		ipfix_flush(ipfix);
	end = mempcpy(ipfix->list + ipfix->parcel.size, fields, sizeof(*fields));
	end = mempcpy(end, name, fields->name_length);
	ipfix->parcel.size = end - ipfix->list;
	ipfix->parcel.records++;
	ipfix->message_bytes += bytes;
}

static void set_ends(struct message_fields *fields, const struct flow_key *key, int side)
{
	for (int end = 0; end < 2; end++) {
		const union flow_address *address = &key->address[side ^ end];

		memcpy(fields->ipv6[end], address, sizeof(*address));
		fields->ipv4[end] = wire_32(address->bytes);
		fields->port[end] = key->port[side ^ end];
	}
}

static void set_counts(struct message_fields *fields, const struct record *record, int side)
{
	const struct flow *flow = &record->flow;
	uint64_t last_us = flow->last_us[side];
	uint64_t first_us = MAX(flow->gap_origin_us[side], flow->exported.at_us);

	fields->packets = flow->side[side].packets - flow->exported.packets[side];
	fields->bytes = flow->side[side].bytes - flow->exported.bytes[side];
	fields->start_ms = (MIN(first_us, last_us) + record->epoch_us) / 1000;
	fields->end_ms = (last_us + record->epoch_us) / 1000;
	fields->direction = side == flow->forward ? 1 : 2;
}

/* A name that is too long is cut between characters. */
static size_t name_length(const char *name)
{
	size_t length = strnlen(name, MESSAGE_MAX_NAME);

	while (length && (name[length] & 0xc0) == 0x80)
		length--;
	return length;
}

/* The same for all records of a flow. It is made of what they show, so it gives nothing away. */
static uint64_t flow_id(const struct flow_key *key, const struct flow *flow)
{
	struct rng id = { flow->start_us };

	for (int direction = 0; direction < 2; direction++) {
		int side = flow->forward ^ direction;

		id.state = rng_next(&id) ^ key->address[side].words[0];
		id.state = rng_next(&id) ^ key->address[side].words[1];
		id.state = rng_next(&id) ^ (key->port[side] << 8 | key->protocol);
	}
	return rng_next(&id);
}

void ipfix_write(struct ipfix *ipfix, const struct record *record, const char *class_name,
		 uint32_t interface)
{
	const struct flow *flow = &record->flow;
	const char *name = class_name ?: "";
	struct flow_key key = record->key;
	struct message_fields fields = {
		.interface = interface,
		.protocol = key.protocol,
		.ip_version = key.ip_version,
		.end_reason = end_reasons[flow->end],
		.name_length = name_length(name),
	};

	for (int side = 0; side < 2; side++)
		anonymize_address(key.address[side].bytes, key.ip_version);
	fields.flow_id = flow_id(&key, flow);
	for (int direction = 0; direction < 2; direction++) {
		set_ends(&fields, &key, flow->forward ^ direction);
		set_counts(&fields, record, flow->forward ^ direction);
		/* If interim records have told all, an empty one still tells how the flow ended. */
		if (fields.packets || (!direction && !meter_has_unexported(flow)))
			add_record(ipfix, &fields, name);
	}
}

struct outbox *ipfix_outbox(struct ipfix *ipfix)
{
	return ipfix->outbox;
}

int ipfix_close(struct ipfix *ipfix)
{
	int result;

	if (!ipfix)
		return 0;
	outbox_set_patient(ipfix->outbox, true);
	ipfix_flush(ipfix);
	result = outbox_close(ipfix->outbox);
	message_stream_free(ipfix->stream);
	collector_free(&ipfix->collector);
	free(ipfix);
	return result;
}
