/*
 * A bounded queue with a thread that empties it, so that a slow or absent reader never stalls
 * metering. What does not fit is dropped, reported on standard error, and counted.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The longest that a courier may wait in one call. */
#define OUTBOX_WAIT_MS 100

struct outbox_parcel {
	const char *data; /* what is yet to be delivered */
	size_t size;
	size_t records;
};

/*
 * Delivers what it can of a parcel, and takes that off it. Returns 0 if all went or more may,
 * EAGAIN after waiting in vain, another errno to be tried again soon, or one negated to give up on
 * the rest of the parcel. It runs on the outbox's thread, with every signal blocked.
 */
typedef int (*outbox_courier)(void *context, struct outbox_parcel *parcel);

struct outbox_counts {
	uint64_t delivered; /* records */
	uint64_t waiting;
	uint64_t dropped;
};

struct outbox;

/* `name` is for messages. The thread starts with the first parcel, so fork() may come between. */
struct outbox *outbox_open(const char *name, outbox_courier courier, void *context);
/* Copies the parcel in. */
void outbox_put(struct outbox *outbox, struct outbox_parcel parcel);
/* While it is patient, outbox_put() waits for room for as long as deliveries go on. */
void outbox_set_patient(struct outbox *outbox, bool patient);
/* Waits until it is empty, for as long as deliveries go on. */
void outbox_wait(struct outbox *outbox);
struct outbox_counts outbox_counts(struct outbox *outbox);
/* How full it is, from 0 to 1, or 0 if it is patient. */
double outbox_pressure(struct outbox *outbox);

/* Patiently delivers the rest. Fails if any record was ever dropped. */
int outbox_close(struct outbox *outbox);
