/*
 * The state of a table as one JSON object, for `status`, `top` and the metrics.
 *
 *	interface, mode, tap, daemon, dry_run, timeout_us
 *	table       flows, max_flows, created, evicted, deferred
 *	packets     a count for each fate; and bytes, of those metered
 *	classes     a list of class, action, flows, packets, bytes: by the kernel's verdict
 *	withheld    flows that escaped an action: doubtful, midstream, excepted
 *
 * and from a daemon also
 *
 *	pid, orders (live/orders.h), learner, kernel_model, reloads, lost_hooks, lag_us
 *	output      the sinks' counters
 *	finished    a list of class, flows, bytes: flows that have been reported
 */
#pragma once

#include "live/remote.h"
#include "output/sheet.h"

/* The class of traffic before the kernel's verdict, or without one. */
#define STATUS_UNDECIDED "(undecided)"

/* A new reference, or NULL. */
json_t *status_read(const struct remote *remote);

/* Prints a list of them. JSON is one object a line; CSV and ARFF have a row for each counter. */
int status_print(const json_t *statuses, enum sheet_format format);
