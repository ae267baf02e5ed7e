#include "capture/source.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"

/* What is read is still in the second-level cache when it is parsed. */
#define READ_BYTES (128 << 10)
#define PIPE_BYTES (1 << 20)

#define GZIP_MAGIC "\x1f\x8b\x08"
#define GZIP_MAGIC_BYTES 3

struct source_gzip {
	struct inflate_state state;
	bool wants_input;
	bool damaged;
	uint8_t input[READ_BYTES + GZIP_MAGIC_BYTES]; /* holds all that the first look read */
};

static int wait_for_input(struct source *source)
{
	struct pollfd input = { source->fd, POLLIN };
	int ready = poll(&input, 1, 0);

	for (bool stalled = false; ready <= 0; stalled = true) {
		uint64_t now_us = clock_us(CLOCK_MONOTONIC);

		if (source->waiter && (stalled || now_us >= source->waiter_due_us)) {
			source->waiter_due_us = now_us + SOURCE_WAIT_MS * 1000;
			if (source->waiter(source->context, stalled))
				return -1;
		}
		ready = poll(&input, 1, SOURCE_WAIT_MS);
	}
	return 0;
}

/* 0 at the end or on failure. */
static size_t read_file(struct source *source, uint8_t *data, size_t size)
{
	ssize_t got = 0;

	while (!source->ended && !(source->is_pipe && wait_for_input(source))) {
		got = read(source->fd, data, size);
		if (got >= 0 || (errno != EINTR && errno != EAGAIN))
			break;
		got = 0;
	}
	source->ended = got <= 0;
	if (got < 0) {
		err_set("cannot read it: %m");
		source->failed = true;
		return 0;
	}
	source->file_bytes += got;
	return got;
}

static bool gzip_refill(struct source *source)
{
	struct source_gzip *gzip = source->gzip;

	gzip->state.next_in = gzip->input;
	gzip->state.avail_in = read_file(source, gzip->input, sizeof(gzip->input));
	return gzip->state.avail_in;
}

/* Files joined by cat have several members. As gzip does, this ignores padding after the last. */
static bool gzip_next_member(struct source *source)
{
	struct inflate_state *state = &source->gzip->state;

	if ((!state->avail_in && !gzip_refill(source)) || !*state->next_in)
		return false;
	isal_inflate_reset(state);
	state->crc_flag = ISAL_GZIP;
	return true;
}

static size_t gzip_fail(struct source *source, const char *fault)
{
	if (!source->failed)
		err_set("its gzip data is %s", fault);
	source->failed = true;
	return 0;
}

static size_t read_gzip(struct source *source, uint8_t *data, size_t size)
{
	struct source_gzip *gzip = source->gzip;
	struct inflate_state *state = &gzip->state;

	state->next_out = data;
	state->avail_out = size;
	while (state->avail_out == size) {
		if (gzip->damaged)
			return gzip_fail(source, "damaged");
		if (state->block_state == ISAL_BLOCK_FINISH) {
			if (!gzip_next_member(source))
				return 0;
		} else if (gzip->wants_input && !gzip_refill(source)) {
			return gzip_fail(source, "cut off");
		}
		gzip->damaged = isal_inflate(state) != ISAL_DECOMP_OK;
		gzip->wants_input = !state->avail_in && state->avail_out;
	}
	return state->avail_out < size ? size - state->avail_out : 0;
}

bool source_fill(struct source *source, size_t size)
{
	size_t left = source_left(source);

	memmove(source->buffer, source->at, left);
	if (source->capacity < size + READ_BYTES) {
		source->capacity = size + 2 * READ_BYTES;
		source->buffer = mem_resize(source->buffer, source->capacity, 1);
	}
	source->at = source->buffer;
	source->end = source->buffer + left;
	while (left < size && !source->failed) {
		uint8_t *room = source->buffer + left;
		size_t got = source->gzip ? read_gzip(source, room, READ_BYTES)
					  : read_file(source, room, READ_BYTES);

		if (!got)
			break;
		left += got;
		source->end += got;
	}
	return left >= size;
}

bool source_skip(struct source *source, uint64_t size)
{
	while (size > source_left(source)) {
		size -= source_left(source);
		source->at = source->end;
		if (!source_fill(source, 1))
			return false;
	}
	source->at += size;
	return true;
}

static void start_gzip(struct source *source)
{
	struct source_gzip *gzip = mem_alloc(1, sizeof(*gzip));

	isal_inflate_init(&gzip->state);
	gzip->state.crc_flag = ISAL_GZIP;
	gzip->state.avail_in = source_left(source);
	gzip->state.next_in = memcpy(gzip->input, source->at, source_left(source));
	source->at = source->end;
	source->gzip = gzip;
}

void source_open(struct source *source, int fd, source_waiter waiter, void *context)
{
	struct stat status;

	*source = (struct source){ .fd = fd, .waiter = waiter, .context = context };
	source->at = source->end = source->buffer = mem_alloc(1, 1);
	source->is_pipe = !fstat(fd, &status) && !S_ISREG(status.st_mode);
	if (source->is_pipe)
		fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
	else
		posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);
	if (source_need(source, GZIP_MAGIC_BYTES) &&
	    memcmp(source->at, GZIP_MAGIC, GZIP_MAGIC_BYTES) == 0)
		start_gzip(source);
}

void source_close(struct source *source)
{
	close(source->fd);
	free(source->buffer);
	free(source->gzip);
}
