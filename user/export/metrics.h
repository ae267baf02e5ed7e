/*
 * The Prometheus endpoint. It has no thread and never waits: its owner calls metrics_run() when
 * metrics_fd() is readable, and at least once a second.
 */
#pragma once

#include <jansson.h>

/* Returns a new list of statuses, as exposition_print() takes, or NULL. */
typedef json_t *(*metrics_source)(void *context);

struct metrics;

/* Listens on [ADDR:]PORT; on loopback if no address is named. */
struct metrics *metrics_open(const char *endpoint);
void metrics_close(struct metrics *metrics); /* accepts NULL */

int metrics_fd(const struct metrics *metrics);
void metrics_run(struct metrics *metrics, metrics_source source, void *context);
