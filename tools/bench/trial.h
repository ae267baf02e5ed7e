/* What the benchmarks of the kernel's side share. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/err.h"

#define trial_need(condition)                                                                 \
	do {                                                                                  \
		if (!(condition)) {                                                           \
			err_note("%s is false; this needs root. %s", #condition, err_text()); \
			exit(1);                                                              \
		}                                                                             \
	} while (0)

static inline int trial_by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* One JSON object, from `rounds` values for each name in turn. */
static inline void trial_print_medians(const char *const *names, int count, double *values,
				       int rounds)
{
	for (int i = 0; i < count; i++, values += rounds) {
		qsort(values, rounds, sizeof(*values), trial_by_value);
		printf("%s\"%s\": %.2f", i ? ", " : "{", names[i], values[rounds / 2]);
	}
	puts("}");
}
