/* JSON with one object a line, as Zeek can write its logs, rewritten as CSV. */
#include <jansson.h>
#include <string.h>

#include "base/mem.h"
#include "table/layout.h"

struct rewriting {
	const struct table *table;
	struct names keys;
	FILE *out;
	uint32_t lines; /* so far, since each row keeps its line's number */
};

typedef int (*object_visitor)(struct rewriting *rewriting, json_t *object, uint32_t line);

static int each_object(struct rewriting *rewriting, object_visitor visit)
{
	const struct table *table = rewriting->table;
	struct layout_cursor cursor = lines_start(table);
	struct table_row row;
	int more;

	while ((more = lines_next(table, &cursor, &row)) > 0) {
		json_t *object = json_loadb(row.text, row.length, 0, NULL);

		if (json_is_object(object))
			more = visit(rewriting, object, row.line);
		else
			more = table_fail(table, row.line, "expected one whole JSON object a line");
		json_decref(object);
		if (more)
			break;
	}
	return more;
}

/* An object leaves out the keys that have no value, so any line may bring a new one. */
static int gather_keys(struct rewriting *rewriting, json_t *object, uint32_t line)
{
	for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
		names_add(&rewriting->keys, json_object_iter_key(at));
	if (rewriting->keys.count > TABLE_MAX_COLUMNS ||
	    rewriting->keys.count * line > TABLE_MAX_STREAM_BYTES)
		return table_fail(rewriting->table, line, "more keys than a table can hold");
	return 0;
}

static void write_value(const json_t *value, FILE *out)
{
	if (json_is_number(value) || json_is_boolean(value))
		json_dumpf(value, out, JSON_ENCODE_ANY);
	if (!json_is_string(value))
		return;
	fputc('"', out);
	for (const char *at = json_string_value(value); *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc(*at, out);
	}
	fputc('"', out);
}

static int write_row(struct rewriting *rewriting, json_t *object, uint32_t line)
{
	for (; rewriting->lines + 1 < line; rewriting->lines++)
		fputc('\n', rewriting->out);
	for (size_t i = 0; i < rewriting->keys.count; i++) {
		if (i)
			fputc(',', rewriting->out);
		write_value(json_object_get(object, rewriting->keys.name[i]), rewriting->out);
	}
	return 0;
}

static int rewrite(struct table *table, struct rewriting *rewriting)
{
	static const char padding[NUMBER_PADDING];
	char *text = NULL;
	size_t size = 0;
	int result;

	rewriting->out = mem_stream(&text, &size);
	result = each_object(rewriting, write_row);
	fwrite(padding, 1, sizeof(padding), rewriting->out);
	if (ferror(rewriting->out) | fclose(rewriting->out))
		result = err_set("cannot read %s: %m", table->path);
	source_release(table);
	table->text = text;
	table->size = result ? 0 : size - sizeof(padding);
	table->mapped = false;
	return result;
}

bool json_lines_recognise(const struct table *table)
{
	return *table->text == '{' && table->text[1 + strspn(table->text + 1, " \r\n")] == '"';
}

int json_lines_read(struct table *table)
{
	struct rewriting rewriting = { table };
	int result;

	table->form = TABLE_JSON;
	table->syntax.delimiter = ',';
	result = each_object(&rewriting, gather_keys) ?: rewrite(table, &rewriting);
	for (size_t i = 0; !result && i < rewriting.keys.count; i++) {
		const char *key = rewriting.keys.name[i];

		result = layout_add_column(table, 1, &(struct cell){ key, strlen(key) }) ? 0 : -1;
	}
	names_free(&rewriting.keys);
	table->form = TABLE_CSV;
	return result ?: lines_index(table, lines_start(table), (struct table_row){ 0 });
}
