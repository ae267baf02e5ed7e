#include "export/outbox.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/mem.h"

/* A few hundred thousand flows: minutes of a busy gateway. */
#define QUEUE_BYTES (64 << 20)
#define PATIENCE_US (5 * US_PER_SECOND)
#define RETRY_US 250000
/* A reader that comes and goes must not flood the journal. */
#define NOTE_EVERY_US (60 * US_PER_SECOND)

struct queued {
	STAILQ_ENTRY(queued) link;
	struct outbox_parcel parcel;
	size_t bytes;
	char data[];
};

struct outbox {
	char *name;
	outbox_courier courier;
	void *context;
	pthread_t thread;
	bool started;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	STAILQ_HEAD(, queued) queue;
	size_t bytes;
	struct outbox_counts counts;
	uint64_t progress_us;	 /* when something last left, or the queue last filled from empty */
	uint64_t note_due_us[2]; /* for holding, and for dropping */
	int trouble;		 /* the errno of the latest failure */
	bool patient;
	bool closing;
};

static uint64_t now_us(void)
{
	return clock_us(CLOCK_MONOTONIC);
}

static void wait_until(struct outbox *outbox, uint64_t due_us)
{
	struct timespec due = { due_us / US_PER_SECOND, due_us % US_PER_SECOND * 1000 };

	pthread_cond_clockwait(&outbox->changed, &outbox->lock, CLOCK_MONOTONIC, &due);
}

static bool is_stuck(const struct outbox *outbox)
{
	return now_us() >= outbox->progress_us + PATIENCE_US;
}

static const char *cause(const struct outbox *outbox)
{
	return outbox->trouble && outbox->trouble != EAGAIN ? strerror(outbox->trouble)
							    : "the reader is not keeping up";
}

static void note(struct outbox *outbox, bool dropping)
{
	if (outbox->closing || now_us() < outbox->note_due_us[dropping])
		return;
	outbox->note_due_us[dropping] = now_us() + NOTE_EVERY_US;
	err_note("%s: %s; %s", outbox->name, cause(outbox),
		 dropping ? "dropping records, and counting them" : "holding records for it");
}

static void drop(struct outbox *outbox, size_t records)
{
	outbox->counts.dropped += records;
	if (records)
		note(outbox, true);
}

static void remove_first(struct outbox *outbox)
{
	struct queued *first = STAILQ_FIRST(&outbox->queue);

	STAILQ_REMOVE_HEAD(&outbox->queue, link);
	outbox->bytes -= first->bytes;
	outbox->counts.waiting -= first->parcel.records;
	drop(outbox, first->parcel.records);
	free(first);
	pthread_cond_broadcast(&outbox->changed);
}

/* Called with the lock, which it lets go of meanwhile. */
static void deliver_first(struct outbox *outbox)
{
	struct outbox_parcel *parcel = &STAILQ_FIRST(&outbox->queue)->parcel;
	size_t before = parcel->records;
	int result;

	pthread_mutex_unlock(&outbox->lock);
	result = outbox->courier(outbox->context, parcel);
	pthread_mutex_lock(&outbox->lock);
	outbox->counts.delivered += before - parcel->records;
	outbox->counts.waiting -= before - parcel->records;
	if (result)
		outbox->trouble = abs(result);
	if (result <= 0) {
		outbox->progress_us = now_us();
		if (result || !parcel->size)
			remove_first(outbox);
	} else if (result != EAGAIN) {
		note(outbox, false);
		for (uint64_t due_us = now_us() + RETRY_US; now_us() < due_us;)
			wait_until(outbox, due_us);
	} else if (now_us() > outbox->progress_us + US_PER_SECOND) {
		note(outbox, false);
	}
}

static void *run(void *argument)
{
	struct outbox *outbox = argument;
	bool last_try = false;

	pthread_mutex_lock(&outbox->lock);
	while (!(outbox->closing &&
		 (STAILQ_EMPTY(&outbox->queue) || (last_try && is_stuck(outbox))))) {
		last_try = outbox->closing;
		if (STAILQ_EMPTY(&outbox->queue))
			pthread_cond_wait(&outbox->changed, &outbox->lock);
		else
			deliver_first(outbox);
	}
	pthread_mutex_unlock(&outbox->lock);
	return NULL;
}

static void start(struct outbox *outbox)
{
	sigset_t all, before;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&outbox->thread, NULL, run, outbox);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	outbox->started = !error;
	outbox->trouble = error;
}

struct outbox *outbox_open(const char *name, outbox_courier courier, void *context)
{
	struct outbox *outbox = mem_alloc(1, sizeof(*outbox));

	*outbox = (struct outbox){ mem_string(name), courier, context,
				   .lock = PTHREAD_MUTEX_INITIALIZER,
				   .changed = PTHREAD_COND_INITIALIZER };
	STAILQ_INIT(&outbox->queue);
	return outbox;
}

static void append(struct outbox *outbox, struct outbox_parcel parcel)
{
	struct queued *queued = mem_resize(NULL, sizeof(*queued) + parcel.size, 1);

	parcel.data = memcpy(queued->data, parcel.data, parcel.size);
	queued->parcel = parcel;
	queued->bytes = sizeof(*queued) + parcel.size;
	if (STAILQ_EMPTY(&outbox->queue)) {
		outbox->progress_us = now_us();
		pthread_cond_broadcast(&outbox->changed);
	}
	STAILQ_INSERT_TAIL(&outbox->queue, queued, link);
	outbox->bytes += queued->bytes;
	outbox->counts.waiting += parcel.records;
}

void outbox_put(struct outbox *outbox, struct outbox_parcel parcel)
{
	pthread_mutex_lock(&outbox->lock);
	if (!outbox->started)
		start(outbox);
	while (outbox->bytes >= QUEUE_BYTES && outbox->patient && !is_stuck(outbox))
		wait_until(outbox, outbox->progress_us + PATIENCE_US);
	if (outbox->bytes >= QUEUE_BYTES)
		drop(outbox, parcel.records);
	else
		append(outbox, parcel);
	pthread_mutex_unlock(&outbox->lock);
}

void outbox_set_patient(struct outbox *outbox, bool patient)
{
	pthread_mutex_lock(&outbox->lock);
	outbox->patient = patient;
	pthread_mutex_unlock(&outbox->lock);
}

void outbox_wait(struct outbox *outbox)
{
	pthread_mutex_lock(&outbox->lock);
	while (!STAILQ_EMPTY(&outbox->queue) && !is_stuck(outbox))
		wait_until(outbox, outbox->progress_us + PATIENCE_US);
	pthread_mutex_unlock(&outbox->lock);
}

struct outbox_counts outbox_counts(struct outbox *outbox)
{
	struct outbox_counts counts;

	pthread_mutex_lock(&outbox->lock);
	counts = outbox->counts;
	pthread_mutex_unlock(&outbox->lock);
	return counts;
}

double outbox_pressure(struct outbox *outbox)
{
	double pressure;

	pthread_mutex_lock(&outbox->lock);
	pressure = outbox->patient ? 0 : (double)outbox->bytes / QUEUE_BYTES;
	pthread_mutex_unlock(&outbox->lock);
	return pressure;
}

int outbox_close(struct outbox *outbox)
{
	int result = 0;

	pthread_mutex_lock(&outbox->lock);
	outbox->closing = true;
	pthread_cond_broadcast(&outbox->changed);
	pthread_mutex_unlock(&outbox->lock);
	if (outbox->started)
		pthread_join(outbox->thread, NULL);
	while (!STAILQ_EMPTY(&outbox->queue))
		remove_first(outbox);
	if (outbox->counts.dropped)
		result = err_set("%s: %s; %" PRIu64 " of %" PRIu64 " records were dropped",
				 outbox->name, cause(outbox), outbox->counts.dropped,
				 outbox->counts.dropped + outbox->counts.delivered);
	free(outbox->name);
	free(outbox);
	return result;
}
