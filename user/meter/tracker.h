/* The middle step of offline metering: adds packets to flows, and sends on those that end. */
#pragma once

#include "base/relay.h"
#include "meter/batch.h"
#include "meter/offline.h"

struct tracker;

/* Sends a struct record_batch at a time to `records`, and counts in `totals`. */
struct tracker *tracker_new(const struct offline_settings *settings, struct relay *records,
			    struct offline_totals *totals);
/* Fails once `records` has. */
int tracker_take(struct tracker *tracker, const struct packet_batch *batch);
void tracker_free(struct tracker *tracker);
