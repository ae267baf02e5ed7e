/* The flows of captures as rows, with no label or class. */
#pragma once

#include "meter/offline.h"
#include "output/rows.h"

/* Writes each flow to `fd` as it ends, and then accounts for the packets on standard error. */
int listing_write(const struct capture_list *captures, const struct offline_settings *settings,
		  const struct rows_layout *layout, int fd);
