#include "meter/table.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

#define FIRST_BUCKETS 1024

static void make_buckets(struct table *table, size_t count)
{
	table->buckets = mem_alloc_aligned(count, sizeof(*table->buckets));
	memset(table->buckets, 0xff, count * sizeof(*table->buckets));
	table->mask = count - 1;
}

void table_clear(struct table *table)
{
	free(table->buckets);
	make_buckets(table, FIRST_BUCKETS);
	table->count = table->used = 0;
	table->free = TABLE_NONE;
}

void table_init(struct table *table, uint32_t max_count)
{
	*table = (struct table){ .chunk_entries = MIN(max_count, 1U << TABLE_CHUNK_BITS) };
	table_clear(table);
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->chunk_count; i++)
		free(table->chunks[i]);
	free(table->chunks);
	free(table->buckets);
}

static void place(struct table *table, struct table_bucket bucket)
{
	uint32_t at = bucket.hash & table->mask;

	while (table->buckets[at].number != TABLE_NONE)
		at = (at + 1) & table->mask;
	table->buckets[at] = bucket;
}

static void grow(struct table *table)
{
	struct table_bucket *old = table->buckets;
	size_t count = (size_t)table->mask + 1;

	make_buckets(table, 2 * count);
	for (size_t at = 0; at < count; at++)
		if (old[at].number != TABLE_NONE)
			place(table, old[at]);
	free(old);
}

static uint32_t take_number(struct table *table)
{
	uint32_t number = table->free;

	if (number != TABLE_NONE) {
		table->free = table_entry(table, number)->next_free;
		return number;
	}
	if (table->used >> TABLE_CHUNK_BITS == table->chunk_count) {
		table->chunks =
			mem_resize(table->chunks, table->chunk_count + 1, sizeof(*table->chunks));
		table->chunks[table->chunk_count++] =
			mem_alloc_aligned(table->chunk_entries, sizeof(struct table_entry));
	}
	return table->used++;
}

uint32_t table_add(struct table *table, const struct flow_key *key, uint32_t hash)
{
	uint32_t number = take_number(table);
	struct table_entry *entry = table_entry(table, number);

	if (table->count++ > table->mask / 2)
		grow(table);
	place(table, (struct table_bucket){ hash, number });
	entry->key = *key;
	entry->hash = hash;
	return number;
}

void table_remove(struct table *table, uint32_t number)
{
	struct table_entry *entry = table_entry(table, number);
	struct table_bucket *buckets = table->buckets;
	uint32_t mask = table->mask, hole = entry->hash & mask;

	while (buckets[hole].number != number)
		hole = (hole + 1) & mask;
	/* Pulls back each later bucket of the run that the hole would cut off from its home. */
	for (uint32_t at = (hole + 1) & mask; buckets[at].number != TABLE_NONE;
	     at = (at + 1) & mask) {
		if (((at - buckets[at].hash) & mask) >= ((at - hole) & mask)) {
			buckets[hole] = buckets[at];
			hole = at;
		}
	}
	buckets[hole].number = TABLE_NONE;
	entry->activity = TABLE_FREE;
	entry->next_free = table->free;
	table->free = number;
	table->count--;
}
