/* A libpcap filter expression, compiled for each link type as its frames turn up. */
#pragma once

#include "capture/capture.h"

struct filter;

/* `expression` must outlive the filter. */
struct filter *filter_new(const char *expression);
/* 1 or 0, or -1 with a misuse if the expression is wrong, or wrong for this link type. */
int filter_match(struct filter *filter, const struct capture_frame *frame);
void filter_free(struct filter *filter);
