/* Labels from nDPI's ndpiReader, run as a child process. */
#pragma once

#include "label/join.h"

/* What it says of each flow of one capture. `column` is as for join_read(). */
struct join *dpi_label(const char *capture, const char *column);
