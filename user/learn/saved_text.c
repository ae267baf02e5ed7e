#include "learn/saved_text.h"

#include <stdbool.h>
#include <string.h>

#include "base/mem.h"

/* Shorter strings are not worth setting aside. */
#define LONG_STRING 256

struct aside {
	size_t number; /* among all the strings and keys of the text */
	const char *start;
	size_t length;
};

struct asides {
	struct aside *item;
	size_t count;
	size_t capacity;
	size_t restored;
	size_t strings_passed;
};

/* The quote that ends the string whose contents begin at `start`, or NULL. */
static const char *closing_quote(const char *start, const char *end)
{
	for (const char *at = start; (at = memchr(at, '"', end - at)); at++) {
		const char *escapes = at;

		while (escapes > start && escapes[-1] == '\\')
			escapes--;
		if ((at - escapes) % 2 == 0)
			return at;
	}
	return NULL;
}

/* Whether JSON spells these characters as they are. */
static bool is_literal(const char *start, size_t length)
{
	unsigned char odd = 0;

#pragma omp simd reduction(| : odd)
	for (size_t i = 0; i < length; i++)
		odd |= ((signed char)start[i] < ' ') | (start[i] == '\\');
	return !odd;
}

static bool follows_colon(const char *text, const char *at)
{
	while (at > text && at[-1] == ' ')
		at--;
	return at > text && at[-1] == ':';
}

/* Copies the text to `rest`, leaving the long values of members empty, and returns its size. */
static size_t set_aside(const char *text, size_t size, char *rest, struct asides *asides)
{
	const char *end = text + size, *copied = text, *at = text, *open;
	char *to = rest;

	for (size_t number = 0; (open = memchr(at, '"', end - at)); number++) {
		const char *start = open + 1, *close = closing_quote(start, end);

		if (!close)
			break;
		at = close + 1;
		if (close - start < LONG_STRING || !follows_colon(text, open) ||
		    !is_literal(start, close - start))
			continue;
		mem_reserve(asides->item, asides->capacity, asides->count + 1);
		asides->item[asides->count++] = (struct aside){ number, start, close - start };
		to = mempcpy(to, copied, start - copied);
		copied = close;
	}
	return (char *)mempcpy(to, copied, end - copied) - rest;
}

/* Jansson keeps members in the order of the text, so strings are met in that order again. */
static void put_back(json_t *value, struct asides *asides)
{
	const struct aside *next;

	if (asides->restored == asides->count)
		return;
	next = &asides->item[asides->restored];
	if (json_is_string(value) && asides->strings_passed++ == next->number) {
		json_string_setn_nocheck(value, next->start, next->length);
		asides->restored++;
	}
	for (size_t i = 0; i < json_array_size(value); i++)
		put_back(json_array_get(value, i), asides);
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
		asides->strings_passed++;
		put_back(json_object_iter_value(at), asides);
	}
}

json_t *saved_text_parse(const char *text, size_t size, json_error_t *error)
{
	char *rest = mem_resize(NULL, size, 1);
	struct asides asides = { 0 };
	json_t *root = json_loadb(rest, set_aside(text, size, rest, &asides),
				  JSON_REJECT_DUPLICATES, error);

	if (root)
		put_back(root, &asides);
	for (size_t i = 0; !root && i < asides.count; i++)
		if (asides.item[i].start - text <= error->position)
			error->position += asides.item[i].length;
	free(asides.item);
	free(rest);
	return root;
}
