#include "input/input.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/progress.h"
#include "input/loading.h"
#include "table/table.h"

/* Fewer cannot put a row in each of ten folds. */
#define SMALL_CLASS_ROWS 10
#define CLASSES_NAMED 12

int loading_class(struct loading *loading, const char *label, int32_t *number)
{
	struct names *classes = &loading->loaded->data.classes;
	const char *name = label ? class_map_apply(loading->map, label) : NULL;

	*number = name ? names_add(classes, name) : label ? LOADING_DROPPED : -1;
	if (classes->count > DATASET_MAX_CLASSES)
		return err_set("more classes than the limit of %d; check --label-column, or merge "
			       "some with --class-map",
			       DATASET_MAX_CLASSES);
	return 0;
}

bool loading_keeps(struct loading *loading, int32_t *number)
{
	if (*number >= 0)
		return true;
	if (loading->request->every_row) {
		*number = -1;
		return true;
	}
	loading->unlabelled += *number == -1;
	loading->dropped += *number == LOADING_DROPPED;
	return false;
}

int loading_account(const struct loading *loading, size_t kept, const char *advice)
{
	const char *noun = loading->input->table_count ? "rows" : "flows";
	const struct {
		size_t count;
		const char *reason;
	} causes[] = {
		{ loading->incomplete, "incomplete (one-way, or no payload)" },
		{ loading->unlabelled, "without a label" },
		{ loading->dropped, "dropped by the class map" },
	};
	char left_out[256] = "";
	size_t total = kept;

	if (loading->request->every_row)
		return 0;
	for (size_t i = 0, used = 0; i < ARRAY_SIZE(causes); i++) {
		if (causes[i].count)
			used += snprintf(left_out + used, sizeof(left_out) - used, "%s%zu %s",
					 used ? ", " : "", causes[i].count, causes[i].reason);
		total += causes[i].count;
	}
	if (!total)
		return err_set("no labelled %s: the input holds no %s at all", noun,
			       loading->input->table_count ? noun : "TCP or UDP flows");
	if (!kept)
		return err_set("no labelled %s: %s; %s", noun, left_out,
			       loading->dropped	     ? "check --class-map"
			       : loading->unlabelled ? advice
						     : "record both directions");
	if (loading->request->quiet)
		return 0;
	class_map_print_unused(loading->map);
	if (kept < total)
		err_note("using %zu of %zu %s; left out %s", kept, total, noun, left_out);
	return 0;
}

/* Numbers the classes by name, so that a model does not depend on which came first. */
static void sort_classes(struct dataset *data, const struct names *first)
{
	int32_t *number = mem_alloc(data->classes.count, sizeof(*number));
	struct names classes = { 0 };
	struct names sorted = { 0 };

	names_add_all(&sorted, &data->classes);
	names_sort(&sorted);
	if (first)
		names_add_all(&classes, first);
	names_add_all(&classes, &sorted);
	for (size_t i = 0; i < data->classes.count; i++)
		number[i] = names_find(&classes, data->classes.name[i]);
	for (size_t row = 0; row < data->rows; row++)
		if (data->label[row] >= 0)
			data->label[row] = number[data->label[row]];
	names_free(&data->classes);
	data->classes = classes;
	free(number);
	names_free(&sorted);
}

static void label_stage(struct input_stage *stage, const struct dataset *finished)
{
	names_add_all(&stage->data.classes, &finished->classes);
	names_add_all(&stage->data.groups, &finished->groups);
	for (size_t row = 0; row < stage->data.rows; row++)
		stage->data.label[row] = finished->label[stage->finished_row[row]];
}

/* Names that differ only in case or punctuation are usually one class, typed two ways. */
static void warn_of_twins(const struct names *classes)
{
	size_t warnings = 0;

	for (size_t i = 0; i < classes->count; i++)
		for (size_t j = 0; j < i; j++)
			if (table_same_name(classes->name[i], classes->name[j]) &&
			    warnings++ < CLASSES_NAMED)
				err_note(
					"warning: '%s' and '%s' are two classes; --class-map OLD=NEW makes them one",
					classes->name[j], classes->name[i]);
}

static int start(struct loading *loading)
{
	const struct label_settings *labels = &loading->input->labels;

	*loading->loaded = (struct input_data){ 0 };
	loading->map = class_map_new(labels->class_maps, labels->class_map_count);
	return loading->map ? 0 : -1;
}

int input_load(const struct input *input, const struct input_request *request,
	       struct input_data *loaded)
{
	struct loading loading = { input, request, loaded };
	int result =
		start(&loading) ?: (input->table_count ? tables_load : captures_load)(&loading);

	class_map_free(loading.map);
	if (result) {
		input_data_free(loaded);
		return -1;
	}
	sort_classes(&loaded->data, request->classes);
	if (!request->quiet && !request->every_row)
		warn_of_twins(&loaded->data.classes);
	for (size_t i = 0; i < loaded->stage_count; i++)
		label_stage(&loaded->stage[i], &loaded->data);
	return 0;
}

int input_export(const struct input *input, enum sheet_format format, int fd)
{
	struct input_data classes;
	struct loading loading = { input, &(struct input_request){ 0 }, &classes };
	int result = start(&loading) ?: captures_export(&loading, format, fd);

	if (!result)
		warn_of_twins(&classes.data.classes);
	class_map_free(loading.map);
	input_data_free(&classes);
	return result;
}

void input_data_free(struct input_data *loaded)
{
	for (size_t i = 0; i < loaded->stage_count; i++) {
		dataset_free(&loaded->stage[i].data);
		free(loaded->stage[i].finished_row);
	}
	dataset_free(&loaded->data);
	free(loaded->stage);
	*loaded = (struct input_data){ 0 };
}

static void warn_of_small(const struct names *classes, const size_t *rows)
{
	char *list = mem_string("");
	size_t small = 0;

	for (size_t i = 0; i < classes->count; i++) {
		char *longer;

		if (!rows[i] || rows[i] >= SMALL_CLASS_ROWS || small++ > CLASSES_NAMED)
			continue;
		longer = mem_printf("%s%s%s", list, *list ? ", " : "",
				    small > CLASSES_NAMED ? "..." : classes->name[i]);
		free(list);
		list = longer;
	}
	if (small)
		err_note(
			"warning: too small to learn, with under %d flows: %s; record more, or merge "
			"or drop with --class-map",
			SMALL_CLASS_ROWS, list);
	free(list);
}

void input_note_classes(const struct dataset *data)
{
	static const struct sheet_column columns[] = { { "class", SHEET_TEXT },
						       { "flows", SHEET_NUMBER } };
	struct sheet *sheet = sheet_open(STDERR_FILENO, SHEET_TABLE, columns, ARRAY_SIZE(columns));
	size_t *rows = mem_alloc(data->classes.count, sizeof(*rows));

	progress_clear();
	for (size_t row = 0; row < data->rows; row++)
		if (data->label[row] >= 0)
			rows[data->label[row]]++;
	for (size_t i = 0; i < data->classes.count; i++) {
		sheet_text(sheet, data->classes.name[i]);
		sheet_unsigned(sheet, rows[i]);
	}
	sheet_close(sheet);
	warn_of_small(&data->classes, rows);
	free(rows);
}
