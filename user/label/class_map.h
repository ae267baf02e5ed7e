/* Renames, merges and drops labels. */
#pragma once

#include <stddef.h>

struct class_map;

/*
 * Each word is OLD=NEW,... or a file with one OLD=NEW or OLD,NEW a line. OLD is a shell pattern,
 * in any case; the first rule that matches wins; an empty NEW drops the label.
 */
struct class_map *class_map_new(const char *const *words, size_t count);
void class_map_free(struct class_map *map);

/* The new name, `label` itself if no rule matches, or NULL if it is dropped. */
const char *class_map_apply(struct class_map *map, const char *label);

/* Warns on standard error of rules that have matched nothing. */
void class_map_print_unused(const struct class_map *map);
