/* The sink that prints finished flows as rows. */
#pragma once

#include "live/sink.h"
#include "output/rows.h"

/* Writes to `path`, or without one to standard output. What `layout` points to must outlive it. */
struct sink *printer_open(const char *path, const struct rows_layout *layout);
