#include "learn/model.h"

#include <sys/param.h>

#include "base/mem.h"

#define BLOCK_ROWS 512

struct model *model_new(const struct learner *learner, const struct names *features,
			const struct names *classes)
{
	struct model *model = mem_alloc(1, sizeof(*model));

	model->learner = learner;
	names_add_all(&model->features, features);
	names_add_all(&model->classes, classes);
	return model;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	for (size_t stage = 0; stage < model->stage_count; stage++)
		model->learner->free(model->stage[stage].state);
	if (model->finished)
		model->learner->free(model->finished);
	names_free(&model->features);
	names_free(&model->classes);
	free(model);
}

const void *model_state(const struct model *model, size_t stage)
{
	return stage < model->stage_count ? model->stage[stage].state : model->finished;
}

const struct tree *model_tree(const struct model *model, size_t stage)
{
	return model->learner == &c45_learner ? model_state(model, stage) : NULL;
}

size_t model_list_stages(const struct model *model, uint32_t at[FLOW_EARLY_SEGMENTS])
{
	for (size_t stage = 0; stage < model->stage_count; stage++)
		at[stage] = model->stage[stage].at;
	return model->stage_count;
}

struct learner_shape model_shape(const struct model *model)
{
	return (struct learner_shape){ &model->features, &model->classes };
}

const char *model_class_name(const struct model *model, int32_t class_id)
{
	return class_id == MODEL_UNKNOWN ? MODEL_UNKNOWN_NAME : model->classes.name[class_id];
}

int model_check_kernel(const struct model *model)
{
	if (model->learner != &c45_learner)
		return err_set(
			"a %s model cannot run in the kernel; train one with --algo c45 --at 2,4,8",
			model->learner->name);
	if (!model->stage_count)
		return err_set(
			"a tree trained on finished flows cannot run in the kernel; train one with --at 2,4,8");
	return 0;
}

/* Stages see flows, which lack no value, so one leaf answers, just as in the kernel. */
static void ask_stage_tree(const struct tree *tree, size_t stage, const double *rows, size_t count,
			   struct model_answer *answers)
{
	uint32_t leaf[BLOCK_ROWS];

	for (size_t first = 0; first < count; first += BLOCK_ROWS) {
		size_t block = MIN(BLOCK_ROWS, count - first);

		tree_find_leaves(tree, rows + first * tree->features, block, leaf);
		for (size_t i = 0; i < block; i++)
			answers[first + i] =
				(struct model_answer){ tree->node[leaf[i]].class_id,
						       tree->evidence[leaf[i]].confidence,
						       stage + tree->node[leaf[i]].waits };
	}
}

void model_ask(const struct model *model, size_t stage, const double *rows, size_t count,
	       struct model_answer *answers)
{
	const struct learner_shape shape = model_shape(model);
	struct learner_answer *given;

	if (stage < model->stage_count && model_tree(model, stage)) {
		ask_stage_tree(model_tree(model, stage), stage, rows, count, answers);
		return;
	}
	given = mem_resize(NULL, count, sizeof(*given));
	learner_classify(model->learner, model_state(model, stage), &shape, rows, count, given);
	for (size_t i = 0; i < count; i++) {
		bool doubtful = given[i].confidence < model->unknown_below;

		answers[i] = (struct model_answer){ doubtful ? MODEL_UNKNOWN : given[i].class_id,
						    MIN(given[i].confidence, 1), stage };
	}
	free(given);
}
