/* Models as JSON files. docs/models.md describes the format. */
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/text.h"
#include "learn/model.h"
#include "learn/saved.h"
#include "learn/saved_text.h"

#define FORMAT "flowbpf model"
#define VERSION 1
#define MAX_TIMEOUT_US 1000000000000000 /* that of --timeout */

static const char *const offload_names[] = { "split", "keep", NULL };

static int check_size(const char *text, size_t size)
{
	size_t items = 0;

	if (size > MODEL_MAX_BYTES)
		return err_set("a model is limited to %lu MiB", MODEL_MAX_BYTES >> 20);
	for (size_t i = 0; size > MODEL_MAX_ITEMS && i < size; i++)
		items += text[i] == ',' || text[i] == '[' || text[i] == '{';
	if (items > MODEL_MAX_ITEMS)
		return err_set("a model is limited to %lu JSON values", MODEL_MAX_ITEMS);
	return 0;
}

static int put_names(json_t *root, const char *key, const struct names *names)
{
	json_t *list = json_array();

	json_object_set_new(root, key, list);
	for (size_t i = 0; i < names->count; i++)
		if (json_array_append_new(list, json_string(names->name[i])))
			return err_set(
				"the name '%s' is not UTF-8; rename it, or convert its file with iconv",
				names->name[i]);
	return 0;
}

static int put_model(json_t *root, const struct model *model)
{
	json_t *stages;

	if (put_names(root, "classes", &model->classes) ||
	    put_names(root, "features", &model->features))
		return -1;
	saved_put_int(root, "timeout_us", model->metering.timeout_us);
	json_object_set_new(root, "offload",
			    json_string(offload_names[model->metering.keep_offload]));
	json_object_set_new(root, "decap", json_boolean(model->metering.decap));
	saved_put_real(root, "unknown_below", model->unknown_below);
	stages = json_array();
	for (size_t i = 0; i < model->stage_count; i++)
		json_array_append_new(stages,
				      json_pack("{siso}", "at", model->stage[i].at, "state",
						model->learner->save(model->stage[i].state)));
	json_object_set_new(root, "stages", stages);
	json_object_set_new(root, "finished", model->learner->save(model->finished));
	return 0;
}

char *model_format(const struct model *model, size_t *size)
{
	json_t *root = json_pack("{sssiss}", "format", FORMAT, "version", VERSION, "learner",
				 model->learner->name);
	char *text = NULL;

	if (!put_model(root, model)) {
		text = json_dumps(root, JSON_COMPACT);
		if (!text)
			err_set("out of memory; use a smaller input or a larger machine");
	}
	json_decref(root);
	if (!text)
		return NULL;
	*size = strlen(text) + 1;
	text = mem_resize(text, *size + 1, 1);
	memcpy(text + *size - 1, "\n", 2);
	if (!check_size(text, *size))
		return text;
	free(text);
	return NULL;
}

int model_save(const struct model *model, const char *path)
{
	size_t size;
	char *text = model_format(model, &size);
	int result = text ? file_replace(path, text, size) : err_prefix("cannot write %s", path);

	free(text);
	return result;
}

static const char *get_text(const json_t *root, const char *key)
{
	return json_string_value(json_object_get(root, key)) ?: "";
}

static int get_names(const json_t *root, const char *key, size_t max, struct names *names)
{
	const json_t *list = saved_get_list(root, key, 1, max);

	if (!list)
		return -1;
	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *name = json_string_value(json_array_get(list, i));

		if (!name || (size_t)names_add(names, name) != i)
			return err_set("'%s' are not distinct names", key);
	}
	return 0;
}

/* The parsers of the command line see a misuse where a file is at fault. */
static int blame_file(const char *key)
{
	return err_set("'%s': %s", key, err_text());
}

static int get_settings(const json_t *root, struct model *model)
{
	int offload = text_parse_choice(get_text(root, "offload"), offload_names);
	const json_t *decap = json_object_get(root, "decap");
	double unknown_below;
	size_t timeout_us;

	if (offload < 0)
		return blame_file("offload");
	if (!json_is_boolean(decap))
		return err_set("'decap' is neither true nor false");
	if (saved_get_size(root, "timeout_us", 0, MAX_TIMEOUT_US, &timeout_us) ||
	    saved_get_real(root, "unknown_below", 0, 1, &unknown_below))
		return -1;
	model->metering = (struct model_metering){ timeout_us, offload, json_is_true(decap) };
	model->unknown_below = unknown_below;
	return 0;
}

static int get_states(const json_t *root, struct model *model)
{
	const json_t *stages = saved_get_list(root, "stages", 0, FLOW_EARLY_SEGMENTS);
	const struct learner_shape shape = model_shape(model);
	size_t at = 0;

	if (!stages)
		return -1;
	for (size_t i = 0; i < json_array_size(stages); i++) {
		const json_t *stage = json_array_get(stages, i);
		void *state = NULL;

		if (!saved_get_size(stage, "at", at + 1, FLOW_EARLY_SEGMENTS, &at))
			state = model->learner->load(json_object_get(stage, "state"), &shape);
		if (!state)
			return err_prefix("stage %zu", i + 1);
		model->stage[model->stage_count++] = (struct model_stage){ at, state };
	}
	model->finished = model->learner->load(json_object_get(root, "finished"), &shape);
	return model->finished ? 0 : -1;
}

static int get_model(const json_t *root, struct model *model)
{
	model->learner = learner_find(get_text(root, "learner"));
	if (!model->learner)
		return blame_file("learner");
	if (get_names(root, "classes", DATASET_MAX_CLASSES, &model->classes) ||
	    get_names(root, "features", DATASET_MAX_FEATURES, &model->features) ||
	    get_settings(root, model))
		return -1;
	return get_states(root, model);
}

static int read_root(const json_t *root, struct model *model)
{
	if (strcmp(get_text(root, "format"), FORMAT) != 0)
		return err_set("not a flowbpf model; make one with 'flowbpf train'");
	if (json_integer_value(json_object_get(root, "version")) != VERSION)
		return err_set("this flowbpf reads models of version %d only; train it again",
			       VERSION);
	if (get_model(root, model))
		return err_set("damaged model: %s; train it again", err_text());
	return 0;
}

static int parse(const char *text, size_t size, struct model *model)
{
	json_error_t error;
	json_t *root;
	int result;

	if (check_size(text, size))
		return -1;
	root = saved_text_parse(text, size, &error);
	if (!root)
		return err_set(
			"damaged, or not a model: %s at byte %d; make one with 'flowbpf train'",
			error.text, error.position);
	result = read_root(root, model);
	json_decref(root);
	return result;
}

struct model *model_parse(const char *text, size_t size, const char *name)
{
	struct model *model = mem_alloc(1, sizeof(*model));

	if (!parse(text, size, model))
		return model;
	err_prefix("%s", name);
	model_free(model);
	return NULL;
}
