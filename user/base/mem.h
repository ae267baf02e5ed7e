/*
 * The one way to allocate. Nothing here returns NULL: running out of memory prints a line and
 * ends the process, the only exit outside `cli`. Release everything with free().
 */
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/err.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

/* A zeroed array. */
void *mem_alloc(size_t count, size_t size) NEVER_NULL;
/* A zeroed array on a cache line boundary; a large one is backed by huge pages. */
void *mem_alloc_aligned(size_t count, size_t size) NEVER_NULL;
/* Asks for huge pages under a large array, which makes filling it much quicker. */
void mem_prefer_huge_pages(void *array, size_t bytes);
/* As realloc(): new elements are not zeroed. */
void *mem_resize(void *array, size_t count, size_t size) NEVER_NULL;
void *mem_copy(const void *array, size_t count, size_t size) NEVER_NULL;
char *mem_string(const char *text) NEVER_NULL;
char *mem_printf(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;
/* As open_memstream(). */
FILE *mem_stream(char **text, size_t *size) NEVER_NULL;

/* Makes room for `needed` elements in `array`, doubling the size_t `capacity` as it goes. */
#define mem_reserve(array, capacity, needed)                                         \
	do {                                                                         \
		if ((needed) > (capacity)) {                                         \
			(capacity) = 2 * (size_t)(needed);                           \
			(array) = mem_resize((array), (capacity), sizeof(*(array))); \
		}                                                                    \
	} while (0)
