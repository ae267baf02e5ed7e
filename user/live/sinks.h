/* The sinks that there are. */
#pragma once

#include "live/sink.h"
#include "output/rows.h"

/*
 * Prints finished flows to `path`, or without one to standard output. What `layout` points to must
 * outlive it.
 */
struct sink *sinks_open_log(const char *path, const struct rows_layout *layout);
struct sink *sinks_open_ipfix(const char *collector);
