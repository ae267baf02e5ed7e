#include "base/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CACHE_LINE 64
#define HUGE_PAGE (2UL << 20)

static void *checked(void *memory)
{
	if (!memory) {
		err_note("out of memory; use a smaller input or a larger machine");
		_exit(1);
	}
	return memory;
}

void *mem_alloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void mem_prefer_huge_pages(void *array, size_t bytes)
{
	size_t into_page = (size_t)array % getpagesize();

	if (bytes >= HUGE_PAGE)
		madvise((char *)array - into_page, bytes + into_page, MADV_HUGEPAGE);
}

void *mem_alloc_aligned(size_t count, size_t size)
{
	void *memory = NULL;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) ||
	    posix_memalign(&memory, bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, bytes ?: 1))
		return checked(NULL);
	mem_prefer_huge_pages(memory, bytes);
	return memset(memory, 0, bytes);
}

void *mem_resize(void *array, size_t count, size_t size)
{
	return checked(reallocarray(array, count ?: 1, size ?: 1));
}

void *mem_copy(const void *array, size_t count, size_t size)
{
	void *copy = mem_resize(NULL, count, size);

	return count ? memcpy(copy, array, count * size) : copy;
}

char *mem_string(const char *text)
{
	return checked(strdup(text));
}

char *mem_printf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return checked(length < 0 ? NULL : text);
}

FILE *mem_stream(char **text, size_t *size)
{
	return checked(open_memstream(text, size));
}
