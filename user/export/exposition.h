/* Statuses (live/status.h) in Prometheus's text format. No label ever holds an address. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#define EXPOSITION_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* `statuses` is a list with one for each table of a daemon. */
void exposition_print(const json_t *statuses, FILE *out);
