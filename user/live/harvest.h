/*
 * Takes finished flows from the kernel. The datapath announces each new entry, the harvester
 * schedules a check for when it may have ended, and the reaper (bpf/reap.h) does the check under
 * the flow's lock. So the cost follows the flows that come and go, not the size of the table.
 */
#pragma once

#include "live/store.h"

#define HARVEST_PERIOD_MS 100
/* The reaper's clock runs this late, for the packet that has read the time but not the flow. */
#define HARVEST_GRACE_US 20000
#define HARVEST_BATCH 256 /* the most records in one call of the handler */

struct harvest;

/*
 * Takes over whatever the table holds. `store` must outlive the result. With `active_us`, long
 * flows also give interim records, whose flow.end is FLOW_OPEN.
 */
struct harvest *harvest_open(struct store *store, uint64_t active_us, record_handler handle,
			     void *context);
void harvest_close(struct harvest *harvest); /* accepts NULL */

/* Signals, edge-triggered, when harvest_run() should come sooner than HARVEST_PERIOD_MS. */
int harvest_fd(const struct harvest *harvest);
/* Does a bounded amount of work. Returns 1 if more is waiting. */
int harvest_run(struct harvest *harvest);
/* Schedules every flow anew, as a shorter timeout requires. */
void harvest_reschedule(struct harvest *harvest);
/* Reports every flow, and leaves the entries to go with the table. No packet may reach it now. */
int harvest_finish(struct harvest *harvest);

/* How long ago the harvester last had nothing left to do. */
uint64_t harvest_lag_us(const struct harvest *harvest);
