/*
 * The bytes of a file or a pipe, through gzip if they need it. They come by read(), as a mapping
 * is slower, counts as the process's memory, and kills it if the file shrinks.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SOURCE_WAIT_MS 100

/*
 * Called every SOURCE_WAIT_MS or so for a pipe that is keeping its reader waiting. `stalled` says
 * that nothing at all came in that time. Returning -1 ends the input.
 */
typedef int (*source_waiter)(void *context, bool stalled);

struct source {
	const uint8_t *at; /* the unread bytes */
	const uint8_t *end;
	uint64_t file_bytes; /* read so far, before inflating */
	bool failed;	     /* an error is recorded, as against a plain end of input */

	uint8_t *buffer;
	size_t capacity;
	int fd;
	bool is_pipe;
	bool ended;
	uint64_t waiter_due_us;
	struct source_gzip *gzip;
	source_waiter waiter;
	void *context;
};

/* Takes over `fd`. `waiter` may be NULL. */
void source_open(struct source *source, int fd, source_waiter waiter, void *context);
void source_close(struct source *source);

bool source_fill(struct source *source, size_t size);

static inline size_t source_left(const struct source *source)
{
	return source->end - source->at;
}

/* Makes `size` bytes readable at `at`, which may move. False if the input ends before them. */
static inline bool source_need(struct source *source, size_t size)
{
	return __builtin_expect(source_left(source) >= size, 1) || source_fill(source, size);
}

bool source_skip(struct source *source, uint64_t size);
