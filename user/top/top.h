/* `flowbpf top`: a live view of classes and flows on the terminal. */
#pragma once

#include "top/ranking.h"

struct top_settings {
	const char *interface; /* or NULL for all */
	uint64_t interval_us;
	enum ranking_order order;
	const char *filter; /* or NULL */
};

/* Returns when the user quits. Fails at once if there is no table or no terminal. */
int top_run(const struct top_settings *settings);
