#include "base/names.h"

#include <jansson.h>
#include <string.h>

#include "base/mem.h"

int names_add(struct names *names, const char *name)
{
	int number = names_find(names, name);

	if (number >= 0)
		return number;
	if (!names->index)
		names->index = json_object();
	json_object_set_new_nocheck(names->index, name, json_integer(names->count));
	mem_reserve(names->name, names->capacity, names->count + 1);
	names->name[names->count] = mem_string(name);
	return names->count++;
}

int names_find(const struct names *names, const char *name)
{
	const json_t *number = json_object_get(names->index, name);

	return number ? (int)json_integer_value(number) : -1;
}

void names_add_all(struct names *names, const struct names *more)
{
	for (size_t i = 0; i < more->count; i++)
		names_add(names, more->name[i]);
}

static int compare_strings(const void *one, const void *other)
{
	return strcmp(*(char *const *)one, *(char *const *)other);
}

void names_sort(struct names *names)
{
	if (names->count)
		qsort(names->name, names->count, sizeof(*names->name), compare_strings);
	for (size_t i = 0; i < names->count; i++)
		json_integer_set(json_object_get(names->index, names->name[i]), i);
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->name[i]);
	free(names->name);
	json_decref(names->index);
	*names = (struct names){ 0 };
}
