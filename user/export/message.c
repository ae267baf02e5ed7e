#include "export/message.h"

#include <fixbuf/public.h>
#include <string.h>

#include "base/mem.h"

#define TEMPLATE_IPV4 256
#define TEMPLATE_IPV6 257
#define TEMPLATE_INTERNAL 258
#define OBSERVATION_DOMAIN 1
#define SET_HEADER_BYTES 4

/* Which templates have an element. With none of these, all do. */
enum {
	IN_IPV4 = 1,
	IN_IPV6 = 2,
	IN_MEMORY = 4,
};

struct internal_record {
	struct message_fields fields;
	fbVarfield_t name;
};

static fbInfoElementSpec_t elements[] = {
	{ "flowStartMilliseconds", 8 },
	{ "flowEndMilliseconds", 8 },
	{ "octetDeltaCount", 8 },
	{ "packetDeltaCount", 8 },
	{ "flowId", 8 },
	{ "sourceIPv6Address", 16, IN_IPV6 },
	{ "destinationIPv6Address", 16, IN_IPV6 },
	{ "sourceIPv4Address", 4, IN_IPV4 },
	{ "destinationIPv4Address", 4, IN_IPV4 },
	{ "ingressInterface", 4 },
	{ "sourceTransportPort", 2 },
	{ "destinationTransportPort", 2 },
	{ "protocolIdentifier", 1 },
	{ "ipVersion", 1 },
	{ "flowEndReason", 1 },
	{ "biflowDirection", 1 },
	{ "paddingOctets", 4, IN_MEMORY },
	{ "applicationName", FB_IE_VARLEN },
	FB_IESPEC_NULL,
};

struct message_stream {
	fbInfoModel_t *model;
	fbSession_t *session;
	fbExporter_t *exporter;
	fBuf_t *buffer; /* owns the session and the exporter */
	uint8_t message[MESSAGE_MAX_BYTES];
};

size_t message_record_bytes(const struct message_fields *fields)
{
	size_t unused = fields->ip_version == 4 ? sizeof(fields->ipv6) : sizeof(fields->ipv4);

	return SET_HEADER_BYTES + offsetof(struct message_fields, name_length) - unused + 1 +
	       fields->name_length;
}

/* Every call to libfixbuf here works on constants and on memory, so only a bug can fail one. */
static void insist(bool done, GError *const *error)
{
	if (done)
		return;
	err_note("libfixbuf: %s", (*error)->message);
	abort();
}

static void add_template(struct message_stream *stream, uint16_t id, uint32_t flags)
{
	fbTemplate_t *template = fbTemplateAlloc(stream->model);
	GError *error = NULL;

	insist(fbTemplateAppendSpecArray(template, elements, flags, &error) &&
		       fbSessionAddTemplate(stream->session, flags & IN_MEMORY, id, template,
					    &error),
	       &error);
}

struct message_stream *message_stream_new(void)
{
	struct message_stream *stream = mem_alloc(1, sizeof(*stream));
	GError *error = NULL;

	stream->model = fbInfoModelAlloc();
	stream->session = fbSessionAlloc(stream->model);
	fbSessionSetDomain(stream->session, OBSERVATION_DOMAIN);
	add_template(stream, TEMPLATE_INTERNAL, IN_IPV4 | IN_IPV6 | IN_MEMORY);
	add_template(stream, TEMPLATE_IPV4, IN_IPV4);
	add_template(stream, TEMPLATE_IPV6, IN_IPV6);
	stream->exporter = fbExporterAllocBuffer(stream->message, sizeof(stream->message));
	stream->buffer = fBufAllocForExport(stream->session, stream->exporter);
	insist(fBufSetInternalTemplate(stream->buffer, TEMPLATE_INTERNAL, &error), &error);
	return stream;
}

void message_stream_free(struct message_stream *stream)
{
	if (!stream)
		return;
	fBufFree(stream->buffer);
	fbInfoModelFree(stream->model);
	free(stream);
}

static const uint8_t *emit(struct message_stream *stream, size_t *size)
{
	GError *error = NULL;

	insist(fBufEmit(stream->buffer, &error), &error);
	*size = fbExporterGetMsgLen(stream->exporter);
	return stream->message;
}

const uint8_t *message_templates(struct message_stream *stream, size_t *size)
{
	GError *error = NULL;

	insist(fbSessionExportTemplates(stream->session, &error), &error);
	return emit(stream, size);
}

const uint8_t *message_records(struct message_stream *stream, const char *list, size_t list_size,
			       size_t *size)
{
	GError *error = NULL;

	for (const char *at = list; at < list + list_size;) {
		struct internal_record record;
		uint16_t template;

		memcpy(&record.fields, at, sizeof(record.fields));
		at += sizeof(record.fields);
		record.name = (fbVarfield_t){ record.fields.name_length, (uint8_t *)at };
		at += record.name.len;
		template = record.fields.ip_version == 4 ? TEMPLATE_IPV4 : TEMPLATE_IPV6;
		insist(fBufSetExportTemplate(stream->buffer, template, &error) &&
			       fBufAppend(stream->buffer, (uint8_t *)&record, sizeof(record),
					  &error),
		       &error);
	}
	return emit(stream, size);
}
