#include "meter/reader.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/progress.h"
#include "meter/intake.h"

#define FRAMES_PER_PROGRESS 65536
/* A packet that arrives this soon after its timestamp comes from a running capture. */
#define LIVE_WITHIN_US (5 * US_PER_SECOND)
/* tcpdump holds a packet for up to a second. */
#define LIVE_DELAY_US (3 * US_PER_SECOND / 2)
/* After Ctrl-C, the pipe's writer has this long to hand over what it holds. */
#define WAITS_AFTER_INTERRUPT (1000 / SOURCE_WAIT_MS)

struct reader {
	const struct capture_list *captures;
	struct reader_result *result;
	struct intake intake;
	struct capture capture;
	uint64_t done_bytes;
	uint64_t total_bytes;

	bool live;
	uint64_t frames_at_wait;
	unsigned int waits_interrupted;
};

static atomic_bool interrupted;

static void on_interrupt(int signal)
{
	interrupted = true;
}

/* Only the last failure is the caller's to report. */
static void fail(struct reader *reader, char *message)
{
	if (reader->result->failure)
		err_note("%s", reader->result->failure);
	free(reader->result->failure);
	reader->result->failure = message;
}

/*
 * Lets time pass in a running capture, so that a flow times out with no packet to show it. That is
 * safe only between records: a writer that stopped inside one is holding packets back.
 */
static uint64_t pipe_clock_us(struct reader *reader, bool stalled)
{
	const struct source *source = &reader->capture.source;
	uint64_t now_us = clock_us(CLOCK_REALTIME), time_us = reader->intake.time_us;

	if (reader->intake.frames != reader->frames_at_wait)
		reader->live = now_us - time_us < LIVE_WITHIN_US;
	reader->frames_at_wait = reader->intake.frames;
	if (reader->live && !source_left(source) && !source->gzip &&
	    now_us > time_us + LIVE_DELAY_US)
		return now_us - LIVE_DELAY_US;
	return reader->live || stalled ? time_us : 0;
}

static int on_wait(void *context, bool stalled)
{
	struct reader *reader = context;

	intake_idle(&reader->intake, pipe_clock_us(reader, stalled));
	reader->waits_interrupted += interrupted;
	return reader->intake.stopped || reader->waits_interrupted > WAITS_AFTER_INTERRUPT ? -1 : 0;
}

static int read_frames(struct reader *reader)
{
	const struct source *source = &reader->capture.source;
	int result;

	do {
		result = intake_read(&reader->intake, &reader->capture, FRAMES_PER_PROGRESS);
		if (source->is_pipe)
			progress_show("packets read", reader->intake.frames, 0);
		else
			progress_show("reading captures", reader->done_bytes + source->file_bytes,
				      reader->total_bytes);
	} while (result > 0 && !reader->intake.stopped);
	return result < 0 ? -1 : 0;
}

/* Ctrl-C ends the tcpdump before the pipe. We live on to write the open flows, unless it repeats.
 */
static int read_pipe(struct reader *reader)
{
	struct sigaction action = { .sa_handler = on_interrupt,
				    .sa_flags = SA_RESETHAND | SA_RESTART };
	struct sigaction before;
	int result;

	sigaction(SIGINT, &action, &before);
	result = read_frames(reader);
	sigaction(SIGINT, &before, NULL);
	return result;
}

/* It is a failure only if there is nothing else to read: a folder may hold a USB capture. */
static void note_link_type(struct reader *reader, const char *path, uint64_t count)
{
	char *name = link_name(reader->intake.unknown_link_type);
	char *message = mem_printf("%s: %" PRIu64 " packets have the unsupported link type %s; "
				   "capture on an Ethernet, Wi-Fi or IP interface",
				   path, count, name);

	if (reader->result->totals.captures == reader->captures->count &&
	    reader->intake.outcome[FATE_LINK_TYPE] == reader->intake.frames) {
		fail(reader, message);
	} else {
		err_note("%s", message);
		free(message);
	}
	free(name);
}

static void read_capture(struct reader *reader, const struct capture_file *file)
{
	const char *name = strcmp(file->path, "-") == 0 ? "standard input" : file->path;
	uint64_t unknown = reader->intake.outcome[FATE_LINK_TYPE];
	int result = capture_open(&reader->capture, file->path, on_wait, reader);

	if (!result) {
		result = reader->capture.source.is_pipe ? read_pipe(reader) : read_frames(reader);
		capture_close(&reader->capture);
	}
	reader->done_bytes += file->bytes;
	reader->result->totals.captures++;
	if (reader->intake.bad_filter) {
		fail(reader, mem_string(err_text()));
		reader->result->misuse = true;
	} else if (result && !reader->intake.stopped) {
		fail(reader, mem_printf("%s: %s", name, err_text()));
		reader->result->totals.damaged++;
	} else if (reader->intake.outcome[FATE_LINK_TYPE] > unknown) {
		note_link_type(reader, name, reader->intake.outcome[FATE_LINK_TYPE] - unknown);
	}
}

struct turn {
	uint64_t first_us;
	uint32_t capture;
};

/* A pipe cannot be looked into, and goes last. */
static uint64_t first_time_us(const struct capture_file *file)
{
	struct capture_frame frame = { 0 };
	struct capture capture;

	if (!file->bytes || capture_open(&capture, file->path, NULL, NULL))
		return UINT64_MAX;
	capture_next(&capture, &frame);
	capture_close(&capture);
	return frame.time_us;
}

static int by_time(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;

	if (a->first_us != b->first_us)
		return a->first_us < b->first_us ? -1 : 1;
	return a->capture < b->capture ? -1 : a->capture > b->capture;
}

/* Names do not give the order of rotated files: a ring reuses them, and 10 sorts before 2. */
static struct turn *plan_turns(const struct capture_list *captures, bool stream)
{
	struct turn *turns = mem_alloc(captures->count, sizeof(*turns));

	for (size_t i = 0; i < captures->count; i++)
		turns[i] = (struct turn){ stream ? first_time_us(&captures->file[i]) : 0, i };
	qsort(turns, captures->count, sizeof(*turns), by_time);
	return turns;
}

void reader_run(const struct capture_list *captures, const struct offline_settings *settings,
		struct relay *packets, struct reader_result *result)
{
	struct reader reader = { .captures = captures, .result = result };
	struct turn *turns = plan_turns(captures, settings->stream);
	struct intake *intake = &reader.intake;

	intake_init(intake, settings, packets);
	for (size_t i = 0; i < captures->count; i++)
		reader.total_bytes += captures->file[i].bytes;
	for (size_t i = 0; i < captures->count && !intake->stopped; i++) {
		intake->capture = turns[i].capture;
		read_capture(&reader, &captures->file[intake->capture]);
		if (settings->stream && i + 1 < captures->count)
			intake_flush(intake);
		else
			intake_end(intake);
	}
	memcpy(result->totals.outcome, intake->outcome, sizeof(intake->outcome));
	intake_free(intake);
	free(turns);
}
