/* The term that entropies are sums of: n H = n log n - the sum of w log w, in nats. */
#pragma once

#include <math.h>
#include <stdint.h>

/* Small enough to fill in 50 microseconds, and most counts are below it. */
#define ENTROPY_TABLE_SIZE 8192

extern double entropy_table[ENTROPY_TABLE_SIZE];

/* Call it before entropy_term(), from any thread and any number of times. */
void entropy_prepare(void);

/* w log w, for a weight of 0 or more. */
static inline double entropy_term(double weight)
{
	if (weight < ENTROPY_TABLE_SIZE && weight == (int32_t)weight)
		return entropy_table[(int32_t)weight];
	return weight * log(weight);
}
