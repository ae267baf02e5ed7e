/* One line of progress on standard error, drawn only on a terminal and only for slow work. */
#pragma once

#include <stdint.h>

/* Cheap, and safe from any thread. A `total` of 0 means unknown, and shows `done` itself. */
void progress_show(const char *what, uint64_t done, uint64_t total);
/* Wipes the line, if one is drawn. Call it before printing anything else. */
void progress_clear(void);
