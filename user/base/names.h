/* A set of distinct strings, numbered in the order of arrival. All zeroes is the empty set. */
#pragma once

#include <stddef.h>

struct names {
	char **name; /* owned */
	size_t count;
	size_t capacity;
	struct json_t *index;
};

/* The number of `name`, which is copied in if it is new. */
int names_add(struct names *names, const char *name);
/* The number of `name`, or -1. Records no error. */
int names_find(const struct names *names, const char *name);
void names_add_all(struct names *names, const struct names *more);
/* Renumbers them in strcmp() order. */
void names_sort(struct names *names);
void names_free(struct names *names);
