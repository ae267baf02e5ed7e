/* The classic format of tcpdump (draft-ietf-opsawg-pcap). */
#include "base/clock.h"
#include "base/mem.h"
#include "capture/bytes.h"
#include "capture/capture.h"

#define FILE_HEADER 24

static const struct variant {
	uint32_t magic;
	uint32_t record_header;
	bool nanoseconds;
} variants[] = {
	{ 0xa1b2c3d4, 16, false },
	{ 0xa1b23c4d, 16, true },
	{ 0xa1b2cd34, 24, false }, /* "modified", as home routers write it */
};

struct pcap_state {
	struct variant variant;
	bool big;
	uint32_t link_type;
};

static bool read_magic(const uint8_t *at, struct pcap_state *state)
{
	state->big = at[0] == 0xa1;
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		state->variant = variants[i];
		if (bytes_32(at, state->big) == variants[i].magic)
			return true;
	}
	return false;
}

static bool pcap_recognise(struct source *source)
{
	struct pcap_state state;

	return source_need(source, 4) && read_magic(source->at, &state);
}

static int read_file_header(struct capture *capture)
{
	struct source *source = &capture->source;
	struct pcap_state *state = mem_alloc(1, sizeof(*state));

	capture->state = state;
	if (!source_need(source, FILE_HEADER))
		return capture_cut(capture);
	read_magic(source->at, state);
	/* The upper half describes the frame check sequence. */
	state->link_type = bytes_32(source->at + 20, state->big) & 0xffff;
	source->at += FILE_HEADER;
	return 0;
}

static int pcap_next(struct capture *capture, struct capture_frame *frame)
{
	struct source *source = &capture->source;
	const struct pcap_state *state;
	uint32_t header, captured, length, fraction;

	if (!capture->state && read_file_header(capture))
		return -1;
	state = capture->state;
	header = state->variant.record_header;
	if (!source_need(source, header))
		return capture_ended(capture);
	captured = bytes_32(source->at + 8, state->big);
	if (captured > CAPTURE_MAX_FRAME)
		return capture_damaged(capture,
				       "it is damaged (a packet over the limit of 16 MiB)");
	if (!source_need(source, header + captured))
		return capture_cut(capture);
	fraction = bytes_32(source->at + 4, state->big);
	length = bytes_32(source->at + 12, state->big);
	*frame = (struct capture_frame){
		.data = source->at + header,
		.captured = captured,
		.length = length > captured ? length : captured,
		.time_us = bytes_32(source->at, state->big) * US_PER_SECOND +
			   (state->variant.nanoseconds ? fraction / 1000 : fraction),
		.link_type = state->link_type,
	};
	source->at += header + captured;
	return 1;
}

const struct capture_format pcap_format = { pcap_recognise, pcap_next };
