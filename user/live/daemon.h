/* The process behind `attach`: it harvests its stations and answers commands until it is ended. */
#pragma once

#include "live/station.h"

struct daemon;

/*
 * Starts metering: each interface into its own table, or with setup->tap all into one. It takes
 * the sinks, and closes them on failure too. Call it before starting any thread that leaves
 * signals unblocked. `setup` must outlive the daemon.
 */
struct daemon *daemon_start(const struct station_setup *setup, const char *const *interfaces,
			    size_t count);

/* Runs until a signal, the last `detach` or a failure; then detaches, writes all and frees. */
int daemon_run(struct daemon *daemon);

/* Blocks the signals that the daemon reads, so that threads started from now on never get them. */
void daemon_hold_signals(void);

/* Detaches a table that has no daemon, and writes its flows to the sinks, which it closes. */
int daemon_clear(const struct station_setup *setup, const char *interface);
