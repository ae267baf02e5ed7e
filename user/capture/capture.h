/* The frames of one capture: pcap, pcapng or ERF, plain or gzipped, from a file or a pipe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "capture/source.h"

/* 64 times tcpdump's largest snap length. */
#define CAPTURE_MAX_FRAME (16 << 20)

struct capture_frame {
	const uint8_t *data; /* valid until the next frame is read */
	uint32_t captured;
	uint32_t length; /* on the wire; never less than `captured` */
	uint64_t time_us;
	uint32_t link_type; /* a LINKTYPE_ number of tcpdump.org */
};

struct capture {
	struct source source;
	const struct capture_format *format;
	uint64_t frames; /* read so far */
	void *state;	 /* the format's; one allocation */
};

struct capture_format {
	bool (*recognise)(struct source *source);
	/* As capture_next(). The first call finds `state` NULL, and the file's header unread. */
	int (*next)(struct capture *capture, struct capture_frame *frame);
};

extern const struct capture_format pcap_format, pcapng_format, erf_format;

/*
 * "-" is standard input. Refuses any other kind of file, naming it and the command that converts
 * it where it can. Messages leave the path to the caller. After a failure nothing is left open.
 */
int capture_open(struct capture *capture, const char *path, source_waiter waiter, void *context);
void capture_close(struct capture *capture);

/* 1 with a frame, 0 at the end, or -1 if the capture is cut off or damaged. */
static inline int capture_next(struct capture *capture, struct capture_frame *frame)
{
	int result = capture->format->next(capture, frame);

	capture->frames += result > 0;
	return result;
}

enum capture_kind {
	CAPTURE_NONE,
	CAPTURE_READABLE, /* or a file that fails to open, for reading to report */
	CAPTURE_FOREIGN,  /* a capture that needs converting: an error is recorded */
};

/* What a regular file holds. */
enum capture_kind capture_sniff(const char *path);

/* For formats, when source_need() fails: 0 if that was between records, else as capture_cut(). */
int capture_ended(const struct capture *capture);
int capture_cut(const struct capture *capture);
int capture_damaged(const struct capture *capture, const char *fault);
