/* Seeded random numbers (SplitMix64; Steele, Lea and Flood, 2014), the same on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct rng {
	uint64_t state;
};

static inline uint64_t rng_next(struct rng *rng)
{
	uint64_t bits = rng->state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

/* Give each parallel task its own `stream`, and results do not depend on the thread count. */
static inline struct rng rng_seed(uint64_t seed, uint64_t stream)
{
	struct rng rng = { seed };

	rng.state = rng_next(&rng) ^ stream;
	rng.state = rng_next(&rng);
	return rng;
}

/* From 0 to `limit` - 1. */
static inline uint64_t rng_below(struct rng *rng, uint64_t limit)
{
	return (unsigned __int128)rng_next(rng) * limit >> 64;
}

/* In [0, 1). */
static inline double rng_real(struct rng *rng)
{
	return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

static inline void rng_shuffle(struct rng *rng, uint32_t *items, size_t count)
{
	for (; count > 1; count--) {
		size_t pick = rng_below(rng, count);
		uint32_t last = items[count - 1];

		items[count - 1] = items[pick];
		items[pick] = last;
	}
}
