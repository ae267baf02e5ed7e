/* Sorting by a small whole key, in linear time. An item is the key over 32 bits of payload. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t radix_item(uint32_t key, uint32_t payload)
{
	return (uint64_t)key << 32 | payload;
}

static inline uint32_t radix_key(uint64_t item)
{
	return item >> 32;
}

static inline uint32_t radix_payload(uint64_t item)
{
	return item;
}

/*
 * A stable sort of under 2^32 items whose keys are from `min` to `max`. `spare` is as large as
 * `items`, and the result is whichever of the two holds the sorted items.
 */
uint64_t *radix_sort(uint64_t *items, uint64_t *spare, size_t count, uint32_t min, uint32_t max);
