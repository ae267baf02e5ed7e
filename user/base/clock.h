/* The system's clocks, in microseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define US_PER_SECOND 1000000ULL

static inline uint64_t clock_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * US_PER_SECOND + now.tv_nsec / 1000;
}
