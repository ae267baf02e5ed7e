#include "label/class_map.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/names.h"
#include "base/text.h"
#include "table/table.h"

/* A rule for each of a thousand classes takes 50 KiB. */
#define MAX_FILE_BYTES (1 << 20)

struct rule {
	char *pattern;
	char *name;
	bool used;
};

struct class_map {
	struct rule *rule;
	size_t rules;
	size_t rule_capacity;
	struct names seen; /* labels that have been looked up */
	size_t *matched;   /* for each, its rule, or `rules` */
	size_t matched_capacity;
};

static int add_rule(struct class_map *map, const char *text, const char *delimiters)
{
	const char *end = text + strlen(text);
	struct cell_syntax syntax = { 0 };
	struct rule *rule;
	struct cell old;
	struct cell new;
	const char *at;

	for (; *delimiters && !syntax.delimiter; delimiters++)
		if (strchr(text, *delimiters))
			syntax.delimiter = *delimiters;
	at = syntax.delimiter ? cell_next(text, end, syntax, &old) : NULL;
	if (!at || at > end || !old.length || cell_next(at, end, syntax, &new) != end + 1)
		return err_misuse("'%s' is not OLD=NEW, or OLD= to drop a label", text);
	mem_reserve(map->rule, map->rule_capacity, map->rules + 1);
	rule = &map->rule[map->rules++];
	*rule = (struct rule){ cell_string(&old), cell_string(&new) };
	return text_is_utf8(text) ? 0 : err_misuse("a rule is not UTF-8");
}

static int add_word(struct class_map *map, const char *word)
{
	bool file = !strchr(word, '=') || access(word, F_OK) == 0;
	size_t size;
	char *text = file ? file_read(word, MAX_FILE_BYTES, &size) : mem_string(word);
	char *rest = text;
	int result = text ? 0 : -1;

	if (text && strncmp(text, TABLE_BYTE_ORDER_MARK, strlen(TABLE_BYTE_ORDER_MARK)) == 0)
		rest += strlen(TABLE_BYTE_ORDER_MARK);
	for (char *rule; !result && (rule = strsep(&rest, file ? "\r\n" : ","));)
		if (rule[strspn(rule, " \t,;")] && !(file && *rule == '#'))
			result = add_rule(map, rule, file ? "=,;\t" : "=");
	free(text);
	return result ? err_prefix("--class-map") : 0;
}

struct class_map *class_map_new(const char *const *words, size_t count)
{
	struct class_map *map = mem_alloc(1, sizeof(*map));

	for (size_t i = 0; i < count; i++) {
		if (add_word(map, words[i])) {
			class_map_free(map);
			return NULL;
		}
	}
	return map;
}

void class_map_free(struct class_map *map)
{
	if (!map)
		return;
	for (size_t i = 0; i < map->rules; i++) {
		free(map->rule[i].pattern);
		free(map->rule[i].name);
	}
	names_free(&map->seen);
	free(map->matched);
	free(map->rule);
	free(map);
}

static size_t first_match(const struct class_map *map, const char *label)
{
	size_t i = 0;

	while (i < map->rules && strcmp(map->rule[i].pattern, label) != 0 &&
	       fnmatch(map->rule[i].pattern, label, FNM_CASEFOLD))
		i++;
	return i;
}

const char *class_map_apply(struct class_map *map, const char *label)
{
	size_t known = map->seen.count;
	struct rule *rule;
	size_t number;

	if (!map->rules)
		return label;
	number = names_add(&map->seen, label);
	if (number == known) {
		mem_reserve(map->matched, map->matched_capacity, known + 1);
		map->matched[number] = first_match(map, label);
	}
	if (map->matched[number] == map->rules)
		return label;
	rule = &map->rule[map->matched[number]];
	rule->used = true;
	return *rule->name ? rule->name : NULL;
}

void class_map_print_unused(const struct class_map *map)
{
	const char *first = NULL;
	size_t unused = 0;

	for (size_t i = 0; i < map->rules; i++)
		if (!map->rule[i].used && !unused++)
			first = map->rule[i].pattern;
	if (unused)
		err_note("%zu of the class map's %zu rules matched no label: the first is '%s'",
			 unused, map->rules, first);
}
