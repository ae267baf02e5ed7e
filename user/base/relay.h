/*
 * One step of a pipeline: a producer fills batches and a consumer takes them in order, on two
 * threads through a bounded ring, or both on the caller's.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct relay;

struct relay_ends {
	void (*produce)(void *context, struct relay *relay);
	int (*consume)(void *context, void *batch); /* a failure stops the relay */
	void (*release)(void *batch);		    /* optional: frees what a batch points to */
	void *context;
	size_t batch_size; /* batches start zeroed, and come back as the consumer left them */
};

/* Runs both ends until the producer returns. The consumer has the caller's thread. */
int relay_run(const struct relay_ends *ends, bool threaded);

/* For the producer: the batch to fill. */
void *relay_batch(struct relay *relay);
/* Hands that batch on. -1 once the consumer has failed, after which batches are dropped. */
int relay_send(struct relay *relay);
