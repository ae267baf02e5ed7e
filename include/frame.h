/* The bytes of a packet, and the one bounds-checked way that the parser reads them. */
#pragma once

#include "packet.h"

#define FRAME_MAX_READ 40     /* an IPv6 header */
#define FRAME_MAX_OFFSET 8191 /* far beyond any real stack of headers */

struct frame {
	const __u8 *data;
	const __u8 *end;
#ifdef __bpf__
	/* If set, reads go through this helper, which also reaches beyond the first buffer. */
	long (*load)(const void *context, __u32 offset, void *to, __u32 len);
	const void *context;
	__u8 *copy; /* FRAME_MAX_READ bytes */
#endif
};

/* `len` bytes at `offset`, valid until the next read, or NULL if the frame lacks them. */
INLINE const __u8 *frame_read(const struct frame *frame, __u64 offset, __u32 len)
{
#ifdef __bpf__
	const __u8 *at;

	if (frame->load)
		return offset > FRAME_MAX_OFFSET ||
				       frame->load(frame->context, offset, frame->copy, len)
			       ? NULL
			       : frame->copy;
	if (offset > FRAME_MAX_OFFSET)
		return NULL;
	at = frame->data + offset;
	opaque(at);
	return at + len > frame->end ? NULL : at;
#else
	if (unlikely(offset > FRAME_MAX_OFFSET || offset + len > (__u64)(frame->end - frame->data)))
		return NULL;
	return frame->data + offset;
#endif
}

/*
 * Opens a header's parser: names its first `len` bytes, or returns. A parser changes nothing in
 * the packet before its last read, so a truncated one can be tried again with more of the frame.
 */
#define FRAME_HEADER(name, len)                                          \
	const __u8 *const name = frame_read(frame, packet->offset, len); \
	if (!(name))                                                     \
	return LAYER_TRUNCATED
