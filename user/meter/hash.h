/* A keyed hash of flow keys: with a secret key, no capture can be made to collide. */
#pragma once

#include <stdint.h>

#include "base/rng.h"
#include "flow.h"

struct hash_secret {
	uint64_t word[6];
};

static inline struct hash_secret hash_secret(uint64_t seed)
{
	struct rng rng = { seed };
	struct hash_secret secret;

	for (size_t i = 0; i < sizeof(secret.word) / sizeof(secret.word[0]); i++)
		secret.word[i] = rng_next(&rng);
	return secret;
}

static inline uint64_t hash_fold(uint64_t a, uint64_t b)
{
	unsigned __int128 product = (unsigned __int128)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t hash_key(const struct hash_secret *secret, const struct flow_key *key)
{
	const union flow_address *end = key->address;
	const uint64_t *word = secret->word;
	uint64_t rest = (uint64_t)key->protocol << 32 | (uint32_t)key->port[1] << 16 | key->port[0];
	uint64_t ends = hash_fold(end[0].words[0] ^ word[0], end[0].words[1] ^ word[1]) +
			hash_fold(end[1].words[0] ^ word[2], end[1].words[1] ^ word[3]);

	return hash_fold(ends ^ word[4], rest ^ word[5]);
}

static inline bool hash_keys_equal(const struct flow_key *a, const struct flow_key *b)
{
	return __builtin_memcmp(a, b, sizeof(*a)) == 0;
}
