/*
 * The host's flows by key. Entries never move, and their numbers depend on the order of additions
 * and removals alone, so the hash's secret never shows in the output.
 */
#pragma once

#include <stdint.h>

#include "flow.h"
#include "meter/hash.h"

#define TABLE_CHUNK_BITS 14
#define TABLE_NONE UINT32_MAX

enum table_activity {
	TABLE_FREE,
	TABLE_QUIET, /* no packet since it was scheduled */
	TABLE_TOUCHED,
	TABLE_STRANDED, /* quiet, and dated after the capture's clock */
} __attribute__((packed));

/* Six cache lines exactly, as the meter's notes take the place of the lock that only BPF uses. */
struct table_entry {
	struct flow_key key;
	uint32_t hash;
	union {
		uint32_t capture;
		uint32_t next_free;
	};
	union {
		struct flow flow;
		struct {
			uint16_t due; /* its slot in the wheel */
			enum table_activity activity;
			uint8_t stages; /* snapshots taken */
		};
	};
};

_Static_assert(offsetof(struct flow, lock) == 0 && offsetof(struct flow, end) == 4,
	       "the notes fit the lock");

struct table_bucket {
	uint32_t hash;
	uint32_t number; /* or TABLE_NONE */
};

struct table {
	struct table_bucket *buckets; /* linear probing, at most half full */
	uint32_t mask;
	uint32_t count;
	uint32_t used; /* numbers handed out, the free ones included */
	uint32_t free;
	struct table_entry **chunks;
	size_t chunk_count;
	size_t chunk_entries;
};

/* The table is never to hold more than `max_count`. */
void table_init(struct table *table, uint32_t max_count);
void table_free(struct table *table);
void table_clear(struct table *table);

static inline struct table_entry *table_entry(const struct table *table, uint32_t number)
{
	return &table->chunks[number >> TABLE_CHUNK_BITS][number & ((1 << TABLE_CHUNK_BITS) - 1)];
}

static inline void table_prefetch(const struct table_entry *entry, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += 64)
		__builtin_prefetch((const char *)entry + at, 1);
}

/* The first entry with this hash, which is nearly always the key's: for prefetching. */
static inline uint32_t table_guess(const struct table *table, uint32_t hash)
{
	uint32_t at = hash & table->mask;

	while (table->buckets[at].hash != hash && table->buckets[at].number != TABLE_NONE)
		at = (at + 1) & table->mask;
	return table->buckets[at].number;
}

static inline uint32_t table_find(const struct table *table, const struct flow_key *key,
				  uint32_t hash)
{
	for (uint32_t at = hash;; at++) {
		struct table_bucket bucket = table->buckets[at & table->mask];

		if (bucket.number == TABLE_NONE ||
		    (bucket.hash == hash &&
		     hash_keys_equal(&table_entry(table, bucket.number)->key, key)))
			return bucket.number;
	}
}

/* The key must be absent. Only the entry's key and hash are set. */
uint32_t table_add(struct table *table, const struct flow_key *key, uint32_t hash);
void table_remove(struct table *table, uint32_t number);
