#include "base/relay.h"

#include <pthread.h>

#include "base/mem.h"

#define RING 8

struct relay {
	const struct relay_ends *ends;
	bool threaded;
	void *batch[RING];

	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t sent;
	size_t taken;
	bool finished;
	bool failed;
};

void *relay_batch(struct relay *relay)
{
	void **batch = &relay->batch[relay->sent % RING];

	if (!*batch)
		*batch = mem_alloc_aligned(1, relay->ends->batch_size);
	return *batch;
}

int relay_send(struct relay *relay)
{
	bool failed;

	if (!relay->threaded) {
		relay->failed = relay->failed ||
				relay->ends->consume(relay->ends->context, relay->batch[0]);
		return relay->failed ? -1 : 0;
	}
	pthread_mutex_lock(&relay->lock);
	relay->sent++;
	pthread_cond_signal(&relay->changed);
	while (relay->sent - relay->taken == RING && !relay->failed)
		pthread_cond_wait(&relay->changed, &relay->lock);
	failed = relay->failed;
	pthread_mutex_unlock(&relay->lock);
	return failed ? -1 : 0;
}

static void *run_producer(void *argument)
{
	struct relay *relay = argument;

	relay->ends->produce(relay->ends->context, relay);
	pthread_mutex_lock(&relay->lock);
	relay->finished = true;
	pthread_cond_signal(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	return NULL;
}

static void run_consumer(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	while (!relay->failed && !(relay->finished && relay->taken == relay->sent)) {
		bool failed;

		if (relay->taken == relay->sent) {
			pthread_cond_wait(&relay->changed, &relay->lock);
			continue;
		}
		pthread_mutex_unlock(&relay->lock);
		failed = relay->ends->consume(relay->ends->context,
					      relay->batch[relay->taken % RING]);
		pthread_mutex_lock(&relay->lock);
		relay->failed = failed;
		/* Waking a thread is dear, so a producer that is ahead sleeps for half the ring. */
		if (relay->sent - ++relay->taken <= RING / 2 || failed)
			pthread_cond_signal(&relay->changed);
	}
	pthread_mutex_unlock(&relay->lock);
}

int relay_run(const struct relay_ends *ends, bool threaded)
{
	struct relay relay = { ends, threaded, .lock = PTHREAD_MUTEX_INITIALIZER,
			       .changed = PTHREAD_COND_INITIALIZER };
	pthread_t producer;

	if (threaded && !pthread_create(&producer, NULL, run_producer, &relay)) {
		run_consumer(&relay);
		pthread_join(producer, NULL);
	} else {
		relay.threaded = false;
		ends->produce(ends->context, &relay);
	}
	for (size_t i = 0; i < RING; i++) {
		if (relay.batch[i] && ends->release)
			ends->release(relay.batch[i]);
		free(relay.batch[i]);
	}
	return relay.failed ? -1 : 0;
}
