#include "eval/recipe.h"

#include "base/mem.h"
#include "eval/staged.h"

#define UNKNOWN_FOLDS 5

/* Leaves of the tree for `stage` wait if they are below either figure. */
static void hold_back(struct model *model, size_t stage, float confidence, double support)
{
	struct tree *tree = model->stage[stage].state;

	if (!model_tree(model, stage))
		return;
	for (uint32_t at = 0; at < tree->count; at++)
		if (tree_is_leaf(tree, at) && (tree->evidence[at].confidence < confidence ||
					       tree->evidence[at].weight < support))
			tree->node[at].waits = true;
}

static int train_stages(struct model *model, const struct recipe *recipe,
			const struct input_data *input)
{
	for (size_t s = 0; s < recipe->stage_count; s++) {
		const struct dataset *data = &input->stage[s].data;
		void *state;

		if (!data->rows)
			return err_set("no training flow has %u packets with payload; lower --at",
				       recipe->at[s]);
		state = model->learner->train(data, &recipe->setup);
		if (!state)
			return -1;
		model->stage[model->stage_count++] = (struct model_stage){ recipe->at[s], state };
		if (s + 1 < recipe->stage_count)
			hold_back(model, s, recipe->stage_confidence, recipe->stage_support);
	}
	return 0;
}

/* Behind stages, the tree for finished flows runs in user space, where depth is no burden. */
static struct learner_setup finished_setup(const struct recipe *recipe)
{
	struct learner_setup setup = recipe->setup;

	if (recipe->stage_count && setup.learner == &c45_learner)
		learner_set(&setup, "max-depth=0");
	return setup;
}

static struct model *train_states(const struct recipe *recipe, const struct input_data *input)
{
	const struct learner_setup setup = finished_setup(recipe);
	struct model *model = model_new(setup.learner, &input->data.features, &input->data.classes);

	model->metering = recipe->metering;
	if (!train_stages(model, recipe, input))
		model->finished = setup.learner->train(&input->data, &setup);
	if (model->finished)
		return model;
	model_free(model);
	return NULL;
}

/* Appends the confidence of each right answer on one fold, by a model that has not seen it. */
static int collect_fold(const struct recipe *recipe, const struct input_data *input,
			const struct folds *folds, uint32_t fold, float *confidences, size_t *count)
{
	struct input_data train, test;
	struct model_answer *answers;
	struct model *model;
	int result;

	staged_split(input, folds, fold, &train, &test);
	model = train_states(recipe, &train);
	answers = model ? staged_answer(model, &test) : NULL;
	result = answers ? 0 : -1;
	for (size_t row = 0; answers && row < test.data.rows; row++)
		if (answers[row].class_id == test.data.label[row])
			confidences[(*count)++] = answers[row].confidence;
	free(answers);
	model_free(model);
	input_data_free(&train);
	input_data_free(&test);
	return result;
}

static int ascending(const void *a, const void *b)
{
	return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/*
 * Whole captures are held out, since the model will meet new ones, unless most rows would then be
 * unlearnable, as when each capture is one class.
 */
static int make_unknown_folds(struct folds *folds, const struct dataset *data, uint64_t seed)
{
	if (folds_count_groups(data) >= UNKNOWN_FOLDS &&
	    !folds_make(folds, data, UNKNOWN_FOLDS, true, seed)) {
		if (2 * folds_count_unlearnable(folds, data) < data->rows)
			return 0;
		folds_free(folds);
	}
	return folds_make(folds, data, UNKNOWN_FOLDS, false, seed);
}

/* The highest threshold that costs no more than its share of the right held-out answers. */
static int set_unknown(struct model *model, const struct recipe *recipe,
		       const struct input_data *input)
{
	float *confidences = mem_alloc(input->data.rows, sizeof(*confidences));
	struct folds folds;
	int result = make_unknown_folds(&folds, &input->data, recipe->setup.seed);
	size_t count = 0;

	for (uint32_t fold = 0; !result && fold < folds.count; fold++)
		result = collect_fold(recipe, input, &folds, fold, confidences, &count);
	if (!result && !count)
		result = err_set("no held-out row was classified rightly; add more rows");
	if (!result) {
		qsort(confidences, count, sizeof(*confidences), ascending);
		model->unknown_below = confidences[(size_t)(recipe->unknown_cost * (count - 1))];
		for (size_t s = 0; s < model->stage_count; s++)
			hold_back(model, s, model->unknown_below, 0);
	}
	folds_free(&folds);
	free(confidences);
	return result ? err_prefix("cannot set the threshold for unknown") : 0;
}

static struct model *train_model(const struct recipe *recipe, const struct input_data *input)
{
	struct model *model = train_states(recipe, input);

	if (!model || !recipe->unknown_cost || !set_unknown(model, recipe, input))
		return model;
	model_free(model);
	return NULL;
}

/* With stages, features are chosen on flows as the last stage sees them. */
static struct model *train_selected(const struct recipe *recipe, const struct input_data *input)
{
	const struct dataset *data = &input->data;
	uint32_t *chosen = mem_alloc(data->features.count, sizeof(*chosen));
	struct model *model = NULL;
	struct input_data narrow;
	size_t count = 0;

	if (recipe->stage_count && input->stage[recipe->stage_count - 1].data.rows)
		data = &input->stage[recipe->stage_count - 1].data;
	if (!recipe->select(recipe, data, chosen, &count)) {
		staged_subset(&narrow, input, NULL, 0, chosen, count);
		model = train_model(recipe, &narrow);
		input_data_free(&narrow);
	}
	free(chosen);
	return model;
}

struct model *recipe_train(const struct recipe *recipe, const struct input_data *input)
{
	if (!input->data.rows || !input->data.features.count) {
		err_set("training needs a labelled row and a feature at least");
		return NULL;
	}
	return recipe->select ? train_selected(recipe, input) : train_model(recipe, input);
}
