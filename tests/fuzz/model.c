/* Any bytes as a model: no fault in loading, showing, asking, compiling or saving it again. */
#include <math.h>

#include "base/mem.h"
#include "compile/compile.h"
#include "learn/model_text.h"

static const double samples[] = { 0, 1, -1, 40, 1500.5, 0x1p63, -1e300, NAN };
#define ROWS ARRAY_SIZE(samples)

static void ask(const struct model *model, size_t stage)
{
	size_t width = model->features.count;
	double *rows = mem_alloc(ROWS * width, sizeof(*rows));
	struct model_answer answers[ROWS];

	for (size_t i = 0; i < ROWS * width; i++)
		rows[i] = samples[(i / width + i % width) % ROWS];
	model_ask(model, stage, rows, ROWS, answers);
	for (size_t i = 0; i < ROWS; i++) {
		if (answers[i].class_id < MODEL_UNKNOWN ||
		    answers[i].class_id >= (int32_t)model->classes.count ||
		    !(answers[i].confidence >= 0 && answers[i].confidence <= 1))
			abort();
		if (model->learner->explain)
			free(model_text_explain(model, stage, rows + i * width));
	}
	free(rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct model *model = model_parse((const char *)data, size, "input");
	struct code code;

	if (!model)
		return 0;
	model_text_print(model, stdout);
	if (model_tree(model, 0))
		model_text_graph(model, stdout);
	for (size_t stage = 0; stage <= model->stage_count; stage++)
		ask(model, stage);
	compile_models((struct compile_slot[2]){ { model } }, &code);
	code_free(&code);
	free(model_format(model, &size));
	model_free(model);
	return 0;
}
