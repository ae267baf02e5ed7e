#include "base/radix.h"

#include <string.h>
#include <sys/param.h>

#define FEW_ITEMS 24	  /* below this, clearing the buckets costs more than comparing */
#define MAX_DIGIT_BITS 11 /* so that the buckets' write positions stay in cache */

static int bit_width(uint32_t value)
{
	return 32 - __builtin_clz(value);
}

static void insertion_sort(uint64_t *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		uint64_t item = items[i];
		size_t at = i;

		for (; at && radix_key(items[at - 1]) > radix_key(item); at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, uint32_t min, int shift,
			  int bits)
{
	uint32_t start[1 << MAX_DIGIT_BITS];
	uint32_t mask = (1U << bits) - 1;
	uint32_t before = 0;

	memset(start, 0, sizeof(*start) << bits);
	for (size_t i = 0; i < count; i++)
		start[(radix_key(from[i]) - min) >> shift & mask]++;
	for (uint32_t digit = 0; digit <= mask; digit++) {
		uint32_t size = start[digit];

		start[digit] = before;
		before += size;
	}
	for (size_t i = 0; i < count; i++)
		to[start[(radix_key(from[i]) - min) >> shift & mask]++] = from[i];
}

uint64_t *radix_sort(uint64_t *items, uint64_t *spare, size_t count, uint32_t min, uint32_t max)
{
	int key_bits, passes, bits;

	if (min >= max)
		return items;
	if (count < FEW_ITEMS) {
		insertion_sort(items, count);
		return items;
	}
	key_bits = bit_width(max - min);
	passes = howmany(key_bits, MIN(bit_width(count) + 1, MAX_DIGIT_BITS));
	bits = howmany(key_bits, passes);
	for (int shift = 0; shift < key_bits; shift += bits) {
		uint64_t *sorted = spare;

		sort_by_digit(items, sorted, count, min, shift, bits);
		spare = items;
		items = sorted;
	}
	return items;
}
