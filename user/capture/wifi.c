#include "capture/wifi.h"

#include "capture/bytes.h"

/* Bits of the frame control field, read as little-endian. */
#define TYPE_MASK 0x000f
#define TYPE_DATA 0x0008
#define NO_BODY 0x0040
#define QOS 0x0080
#define FOUR_ADDRESSES 0x0300
#define PROTECTED 0x4000
#define HT_CONTROL 0x8000

#define BASIC_HEADER 24
#define QOS_AGGREGATE 0x80
#define SUBFRAME_HEADER 14
#define SNAP_HEADER 8
#define CIPHER_HEADER 8

#define RADIOTAP_TIMER 0x01
#define RADIOTAP_FLAGS 0x02
#define RADIOTAP_MORE 0x80000000
#define RADIOTAP_PADDED 0x20
#define RADIOTAP_BAD_CHECKSUM 0x40

static bool has_snap(const struct capture_frame *frame, uint32_t at)
{
	return at + 4 <= frame->captured && bytes_32(frame->data + at, BYTES_BIG) == 0xaaaa0300;
}

uint32_t wifi_next(const struct capture_frame *frame, struct link_start *start)
{
	uint32_t at = start->next, next;

	start->next = 0;
	if (at + SUBFRAME_HEADER > frame->captured)
		return LAYER_TRUNCATED;
	start->offset = at + SUBFRAME_HEADER;
	next = at + bytes_padded(SUBFRAME_HEADER + bytes_16(frame->data + at + 12, BYTES_BIG));
	if (next + SUBFRAME_HEADER + SNAP_HEADER <= frame->captured)
		start->next = next;
	return LAYER_LLC;
}

/* A mesh puts 6 bytes, and up to two more addresses, before the body. */
static uint32_t skip_mesh_control(const struct capture_frame *frame, uint32_t at)
{
	if (at >= frame->captured || frame->data[at] > 2)
		return at;
	return at + 6 + 6 * frame->data[at];
}

static uint32_t start_mac(const struct capture_frame *frame, struct link_start *start, uint32_t at,
			  bool padded)
{
	uint32_t control, size = BASIC_HEADER;
	bool aggregate = false;

	if (at > frame->captured || at + 2 > frame->captured)
		return LAYER_TRUNCATED;
	control = bytes_16(frame->data + at, BYTES_LITTLE);
	if ((control & TYPE_MASK) != TYPE_DATA || control & NO_BODY)
		return LAYER_NOT_IP;
	if ((control & FOUR_ADDRESSES) == FOUR_ADDRESSES)
		size += 6;
	if (control & QOS) {
		aggregate = at + size < frame->captured && frame->data[at + size] & QOS_AGGREGATE;
		size += control & HT_CONTROL ? 6 : 2;
	}
	at += padded ? bytes_padded(size) : size;
	/* Some drivers decrypt a frame, and leave its flag and perhaps the cipher's header. */
	if (control & PROTECTED && !has_snap(frame, at)) {
		at += CIPHER_HEADER;
		if (!has_snap(frame, at))
			return LINK_LAYER_ENCRYPTED;
	}
	if (aggregate && !has_snap(frame, at)) {
		start->next = at;
		return wifi_next(frame, start);
	}
	start->offset = skip_mesh_control(frame, at);
	return LAYER_LLC;
}

uint32_t wifi_start(const struct capture_frame *frame, struct link_start *start)
{
	return start_mac(frame, start, 0, false);
}

/* The flags follow the words that say what is present, and an aligned timer if there is one. */
static uint32_t radiotap_flags(const uint8_t *header, uint32_t size)
{
	uint32_t present = bytes_32(header + 4, BYTES_LITTLE), at = 8;

	while (at + 4 <= size && bytes_32(header + at - 4, BYTES_LITTLE) & RADIOTAP_MORE)
		at += 4;
	if (present & RADIOTAP_TIMER)
		at = (at + 7) / 8 * 8 + 8;
	return present & RADIOTAP_FLAGS && at < size ? header[at] : 0;
}

uint32_t wifi_start_radiotap(const struct capture_frame *frame, struct link_start *start)
{
	uint32_t size = bytes_16(frame->data + 2, BYTES_LITTLE), flags;

	if (size > frame->captured)
		return LAYER_TRUNCATED;
	flags = radiotap_flags(frame->data, size);
	if (flags & RADIOTAP_BAD_CHECKSUM)
		return LAYER_MALFORMED;
	return start_mac(frame, start, size, flags & RADIOTAP_PADDED);
}

/* Both give their length second, in either byte order, and it is small. */
uint32_t wifi_start_prism(const struct capture_frame *frame, struct link_start *start)
{
	return start_mac(frame, start, bytes_32(frame->data + 4, !frame->data[4]), false);
}
