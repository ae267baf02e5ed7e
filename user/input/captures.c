/* Meters captures, labels their flows, and hands them to a dataset or to the labelled export. */
#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "input/loading.h"
#include "meter/feature.h"
#include "output/rows.h"

struct pass {
	struct loading *loading;
	struct offline_settings meter;
	struct capture_list captures;
	char **fixed; /* for each capture, the label given with its path */
	struct labeller *labeller;
	const struct feature **feature;
	size_t *link_capacity; /* of each stage's finished_row */
	struct rows *export;
	size_t kept;
};

bool input_names_labels(const struct input *input)
{
	const struct label_settings *labels = &input->labels;

	for (size_t i = 0; i < input->capture_count; i++)
		if (files_path_of(input->captures[i]) != input->captures[i])
			return true;
	return labels->source || labels->file_count || labels->port_count ||
	       labels->class_map_count || labels->column;
}

int input_list_captures(const struct input *input, struct capture_list *captures)
{
	for (size_t i = 0; i < input->capture_count; i++)
		if (capture_list_add(captures, files_path_of(input->captures[i])))
			return -1;
	return 0;
}

static int add_captures(struct pass *pass, const char *word)
{
	const char *path = files_path_of(word);
	size_t first = pass->captures.count;
	int result = capture_list_add(&pass->captures, path);

	pass->fixed = mem_resize(pass->fixed, pass->captures.count, sizeof(*pass->fixed));
	for (size_t i = first; i < pass->captures.count; i++) {
		pass->fixed[i] =
			path > word ? mem_printf("%.*s", (int)(path - word - 1), word) : NULL;
		if (pass->fixed[i] && !text_is_utf8(pass->fixed[i]))
			result = err_misuse("the label of %s is not UTF-8", path);
	}
	return result;
}

static int choose_features(struct pass *pass)
{
	const struct loading *loading = pass->loading;
	struct names *names = &loading->loaded->data.features;

	if (loading->request->features)
		names_add_all(names, loading->request->features);
	else if (feature_expand(loading->input->features ?: INPUT_DEFAULT_FEATURES, names))
		return -1;
	pass->feature = mem_alloc(names->count, sizeof(*pass->feature));
	for (size_t i = 0; i < names->count; i++) {
		pass->feature[i] = feature_find(names->name[i]);
		if (pass->feature[i])
			continue;
		if (loading->request->features)
			return err_set("captures lack the feature '%s'; give a table that has it",
				       names->name[i]);
		return err_misuse("--features: '%s' is no flow feature; use " FEATURE_SET_NAMES
				  " or their names",
				  names->name[i]);
	}
	return 0;
}

static int start_pass(struct pass *pass)
{
	const struct input *input = pass->loading->input;

	pass->meter = input->meter;
	pass->meter.timeout_us = pass->loading->request->timeout_us ?: input->meter.timeout_us;
	pass->meter.stages = pass->loading->request->stages;
	pass->meter.stage_count = pass->loading->request->stage_count;
	if (choose_features(pass))
		return -1;
	if (input->labels.column && !input->labels.file_count && input->labels.source < LABEL_CSV)
		return err_misuse(
			"--label-column needs --table, --labels, or --label-by csv or dpi");
	for (size_t i = 0; i < input->capture_count; i++)
		if (add_captures(pass, input->captures[i]))
			return -1;
	pass->labeller =
		labeller_new(&input->labels, &pass->captures, pass->fixed, pass->meter.stream);
	return pass->labeller ? 0 : -1;
}

static void end_pass(struct pass *pass)
{
	labeller_free(pass->labeller);
	for (size_t i = 0; i < pass->captures.count; i++)
		free(pass->fixed[i]);
	capture_list_free(&pass->captures);
	free(pass->fixed);
	free(pass->feature);
	free(pass->link_capacity);
}

static void add_row(const struct pass *pass, struct dataset *data, const struct flow *flow,
		    int32_t label, int32_t group)
{
	double *values = dataset_add_row(data, label, group);

	for (size_t i = 0; i < data->features.count; i++)
		values[i] = feature_value(pass->feature[i], flow);
}

static void add_flow(struct pass *pass, const struct record *record, int32_t label)
{
	struct input_data *loaded = pass->loading->loaded;
	int32_t group = names_add(&loaded->data.groups, pass->captures.file[record->capture].path);

	for (size_t i = 0; i < record->stage_count; i++) {
		struct input_stage *stage = &loaded->stage[i];

		mem_reserve(stage->finished_row, pass->link_capacity[i], stage->data.rows + 1);
		stage->finished_row[stage->data.rows] = loaded->data.rows;
		add_row(pass, &stage->data, &record->stage[i], label, group);
	}
	add_row(pass, &loaded->data, &record->flow, label, group);
}

static int export_flow(struct pass *pass, const struct record *record, int32_t label)
{
	const struct rows_notes notes = {
		.capture = pass->captures.file[record->capture].path,
		.label = pass->loading->loaded->data.classes.name[label],
	};

	return rows_write(pass->export, record, &notes);
}

static int take_records(void *context, const struct record *records, size_t count)
{
	struct pass *pass = context;
	struct loading *loading = pass->loading;

	for (const struct record *record = records; record < records + count; record++) {
		const char *name;
		int32_t label;

		if (!loading->request->every_row && !loading->input->incomplete &&
		    !record_is_complete(record)) {
			loading->incomplete++;
			continue;
		}
		if (labeller_find(pass->labeller, record, &name) ||
		    loading_class(loading, name, &label))
			return -1;
		if (!loading_keeps(loading, &label))
			continue;
		pass->kept++;
		if (!pass->export)
			add_flow(pass, record, label);
		else if (export_flow(pass, record, label))
			return -1;
	}
	return 0;
}

static int flush_export(void *context)
{
	struct pass *pass = context;

	return pass->export ? rows_flush(pass->export) : 0;
}

static int run_pass(struct pass *pass)
{
	const struct offline_consumer consumer = { take_records, flush_export, pass };
	struct offline_totals totals;
	int result = offline_meter(&pass->captures, &pass->meter, &consumer, &totals);

	if (result || flush_export(pass))
		return -1;
	if (!pass->loading->request->quiet) {
		if (pass->kept)
			offline_print_totals(&totals);
		labeller_print_notes(pass->labeller);
	}
	return loading_account(pass->loading, pass->kept, labeller_advice(pass->labeller));
}

int captures_load(struct loading *loading)
{
	struct input_data *loaded = loading->loaded;
	struct pass pass = { loading };
	int result = start_pass(&pass);

	loaded->stage_count = loading->request->stage_count;
	loaded->stage = mem_alloc(loaded->stage_count, sizeof(*loaded->stage));
	pass.link_capacity = mem_alloc(loaded->stage_count, sizeof(*pass.link_capacity));
	for (size_t i = 0; i < loaded->stage_count; i++)
		names_add_all(&loaded->stage[i].data.features, &loaded->data.features);
	result = result ?: run_pass(&pass);
	end_pass(&pass);
	return result;
}

int captures_export(struct loading *loading, enum sheet_format format, int fd)
{
	const struct rows_layout layout = { format, &loading->loaded->data.features,
					    .capture = true, .label = true };
	struct pass pass = { loading };
	int result = start_pass(&pass);

	if (!result) {
		pass.export = rows_open(fd, &layout);
		result = pass.export ? run_pass(&pass) : -1;
	}
	if (result && pass.export)
		rows_abandon(pass.export);
	if (rows_close(pass.export))
		result = -1;
	end_pass(&pass);
	return result;
}
