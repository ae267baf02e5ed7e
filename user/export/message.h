/* IPFIX messages (RFC 7011), encoded by libfixbuf. A data record is one direction of a flow. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With IPv6 and UDP headers this fits a tunnel's MTU. */
#define MESSAGE_MAX_BYTES 1400
#define MESSAGE_HEADER_BYTES 16
#define MESSAGE_MAX_NAME 254

/* The fields of a data record, in the order and alignment that libfixbuf reads them. */
struct message_fields {
	uint64_t start_ms;
	uint64_t end_ms;
	uint64_t bytes;
	uint64_t packets;
	uint64_t flow_id;
	uint8_t ipv6[2][16]; /* source, then destination */
	uint32_t ipv4[2];    /* in host order */
	uint32_t interface;
	uint16_t port[2];
	uint8_t protocol;
	uint8_t ip_version;
	uint8_t end_reason;
	uint8_t direction;
	uint8_t name_length; /* in a list, the application's name follows the fields */
	uint8_t padding[3];
};

/* The most that a record adds to a message. */
size_t message_record_bytes(const struct message_fields *fields);

/* The messages of one transport session, numbered in sequence. */
struct message_stream;

struct message_stream *message_stream_new(void);
void message_stream_free(struct message_stream *stream); /* takes NULL */

/* Each returns a message that lasts until the next call. The templates must come first. */
const uint8_t *message_templates(struct message_stream *stream, size_t *size);
/* `list` holds records that fit one message. */
const uint8_t *message_records(struct message_stream *stream, const char *list, size_t list_size,
			       size_t *size);
