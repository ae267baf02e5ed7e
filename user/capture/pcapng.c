/* Wireshark's format (draft-ietf-opsawg-pcapng). */
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "capture/bytes.h"
#include "capture/capture.h"

#define BLOCK_SECTION 0x0a0d0d0a
#define BLOCK_INTERFACE 1
#define BLOCK_PACKET 2
#define BLOCK_SIMPLE 3
#define BLOCK_ENHANCED 6
#define BYTE_ORDER_MAGIC 0x1a2b3c4d

#define OPTION_END 0
#define OPTION_RESOLUTION 9
#define OPTION_OFFSET 14

/* A type and a length before the body, and the length again after it. */
#define BLOCK_HEAD 8
#define BLOCK_FRAME 12
#define INTERFACE_FIELDS 8
#define PACKET_FIELDS 20
#define SIMPLE_FIELDS 4

#define MAX_INTERFACES (1 << 20)

struct interface {
	uint32_t link_type;
	uint32_t snap_length;
	uint64_t ticks_per_second;
	uint64_t offset_us;
};

struct pcapng_state {
	bool big;
	uint64_t latest_us; /* for simple packets, which have no time */
	size_t count;
	size_t capacity;
	struct interface interface[];
};

struct block {
	uint32_t type;
	uint32_t size; /* of the body */
	const uint8_t *body;
	bool big;
};

static bool pcapng_recognise(struct source *source)
{
	return source_need(source, BLOCK_FRAME) &&
	       bytes_32(source->at, BYTES_BIG) == BLOCK_SECTION &&
	       (bytes_32(source->at + 8, BYTES_BIG) == BYTE_ORDER_MAGIC ||
		bytes_32(source->at + 8, BYTES_LITTLE) == BYTE_ORDER_MAGIC);
}

/* A power of ten, or of two if the top bit is set. 0 if that overflows. */
static uint64_t ticks_per_second(uint8_t resolution)
{
	uint64_t ticks = 1;

	for (int i = 0; i < (resolution & 0x7f); i++)
		if (__builtin_mul_overflow(ticks, resolution & 0x80 ? 2 : 10, &ticks))
			return 0;
	return ticks;
}

static void read_options(const struct block *block, struct interface *interface)
{
	uint32_t size;

	for (uint32_t at = INTERFACE_FIELDS; at + 4 <= block->size; at += 4 + bytes_padded(size)) {
		uint16_t code = bytes_16(block->body + at, block->big);
		const uint8_t *value = block->body + at + 4;

		size = bytes_16(block->body + at + 2, block->big);
		if (code == OPTION_END || at + 4 + size > block->size)
			break;
		if (code == OPTION_RESOLUTION && size == 1)
			interface->ticks_per_second = ticks_per_second(*value);
		if (code == OPTION_OFFSET && size == 8)
			interface->offset_us = bytes_64(value, block->big) * US_PER_SECOND;
	}
}

static int add_interface(struct capture *capture, const struct block *block)
{
	struct interface interface = { .ticks_per_second = US_PER_SECOND };
	struct pcapng_state *state = capture->state;

	if (block->size < INTERFACE_FIELDS)
		return capture_damaged(capture, "it is damaged (a short interface block)");
	if (state->count == MAX_INTERFACES)
		return capture_damaged(capture, "it passes the limit of 1048576 interfaces");
	interface.link_type = bytes_16(block->body, block->big);
	interface.snap_length = bytes_32(block->body + 4, block->big);
	read_options(block, &interface);
	if (!interface.ticks_per_second)
		return capture_damaged(capture, "it is damaged (an impossible time resolution)");
	if (state->count == state->capacity) {
		state->capacity = 2 * state->count + 1;
		state = mem_resize(state, sizeof(*state) + state->capacity * sizeof(interface), 1);
		capture->state = state;
	}
	state->interface[state->count++] = interface;
	return 0;
}

static inline uint64_t to_us(const struct interface *interface, uint64_t ticks)
{
	if (interface->ticks_per_second == 1000 * US_PER_SECOND)
		ticks /= 1000;
	else if (interface->ticks_per_second != US_PER_SECOND)
		ticks = (unsigned __int128)ticks * US_PER_SECOND / interface->ticks_per_second;
	return ticks + interface->offset_us;
}

static int read_packet(struct capture *capture, const struct block *block,
		       struct capture_frame *frame)
{
	struct pcapng_state *state = capture->state;
	const uint8_t *body = block->body;
	uint32_t id, captured, length;
	uint64_t ticks;

	if (block->size < PACKET_FIELDS)
		return capture_damaged(capture, "it is damaged (a short packet block)");
	id = block->type == BLOCK_PACKET ? bytes_16(body, block->big) : bytes_32(body, block->big);
	ticks = (uint64_t)bytes_32(body + 4, block->big) << 32 | bytes_32(body + 8, block->big);
	captured = bytes_32(body + 12, block->big);
	length = bytes_32(body + 16, block->big);
	if (id >= state->count)
		return capture_damaged(capture, "it is damaged (a packet of no known interface)");
	if (captured > block->size - PACKET_FIELDS)
		return capture_damaged(capture, "it is damaged (a packet longer than its block)");
	state->latest_us = to_us(&state->interface[id], ticks);
	*frame = (struct capture_frame){ body + PACKET_FIELDS, captured,
					 length > captured ? length : captured, state->latest_us,
					 state->interface[id].link_type };
	return 1;
}

static int read_simple(struct capture *capture, const struct block *block,
		       struct capture_frame *frame)
{
	const struct pcapng_state *state = capture->state;
	uint32_t captured, length;

	if (block->size < SIMPLE_FIELDS || !state->count)
		return capture_damaged(capture, "it is damaged (a stray simple packet block)");
	length = bytes_32(block->body, block->big);
	captured = MIN(length, block->size - SIMPLE_FIELDS);
	captured = MIN(captured, state->interface[0].snap_length ?: captured);
	*frame = (struct capture_frame){ block->body + SIMPLE_FIELDS, captured, length,
					 state->latest_us, state->interface[0].link_type };
	return 1;
}

static inline bool is_wanted(uint32_t type)
{
	return type == BLOCK_ENHANCED || (type >= BLOCK_INTERFACE && type <= BLOCK_SIMPLE);
}

/* Moves past one block. Only a wanted one has its body read. */
static inline int read_block(struct capture *capture, struct block *block)
{
	struct pcapng_state *state = capture->state;
	struct source *source = &capture->source;
	uint32_t total;

	block->type = bytes_32(source->at, state->big);
	if (block->type == BLOCK_SECTION) {
		if (!pcapng_recognise(source))
			return capture_damaged(capture, "it is damaged (a bad section header)");
		state->big = bytes_32(source->at + 8, BYTES_BIG) == BYTE_ORDER_MAGIC;
		state->count = 0;
	}
	block->big = state->big;
	total = bytes_padded(bytes_32(source->at + 4, block->big));
	if (total < BLOCK_FRAME)
		return capture_damaged(capture, "it is damaged (a block with no length)");
	if (!is_wanted(block->type))
		return source_skip(source, total) ? 0 : capture_cut(capture);
	if (total > CAPTURE_MAX_FRAME)
		return capture_damaged(capture,
				       "it is damaged (a packet over the limit of 16 MiB)");
	if (!source_need(source, total))
		return capture_cut(capture);
	if (bytes_padded(bytes_32(source->at + total - 4, block->big)) != total)
		return capture_damaged(capture, "it is damaged (a block whose two lengths differ)");
	block->body = source->at + BLOCK_HEAD;
	block->size = total - BLOCK_FRAME;
	source->at += total;
	return 0;
}

static int pcapng_next(struct capture *capture, struct capture_frame *frame)
{
	struct block block = { 0 };

	if (!capture->state)
		capture->state = mem_alloc(1, sizeof(struct pcapng_state));
	while (source_need(&capture->source, BLOCK_FRAME)) {
		if (read_block(capture, &block))
			return -1;
		if (block.type == BLOCK_ENHANCED || block.type == BLOCK_PACKET)
			return read_packet(capture, &block, frame);
		if (block.type == BLOCK_SIMPLE)
			return read_simple(capture, &block, frame);
		if (block.type == BLOCK_INTERFACE && add_interface(capture, &block))
			return -1;
	}
	return capture_ended(capture);
}

const struct capture_format pcapng_format = { pcapng_recognise, pcapng_next };
