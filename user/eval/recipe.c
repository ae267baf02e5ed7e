#include "eval/recipe.h"

#include "base/mem.h"
#include "eval/blur.h"
#include "eval/calibrate.h"

#define HELD_OUT_FOLDS 5

static void *train_state(const struct recipe *recipe, const struct learner_setup *setup,
			 const struct dataset *data)
{
	struct dataset blurred;
	void *state;

	if (!blur_rows(&blurred, data, recipe->blur, setup->seed))
		return setup->learner->train(data, setup);
	state = setup->learner->train(&blurred, setup);
	dataset_free(&blurred);
	return state;
}

static int train_stages(struct model *model, const struct recipe *recipe,
			const struct input_data *input)
{
	for (size_t s = 0; s < recipe->stage_count; s++) {
		/* Holding out a fold may leave no flow that is long enough. */
		const struct dataset *data =
			input->stage[s].data.rows ? &input->stage[s].data : &input->data;
		void *state = train_state(recipe, &recipe->setup, data);

		if (!state)
			return -1;
		model->stage[model->stage_count++] = (struct model_stage){ recipe->at[s], state };
	}
	return 0;
}

/* Behind stages, the tree for finished flows runs in user space, where depth is no burden. */
static struct learner_setup finished_setup(const struct recipe *recipe)
{
	struct learner_setup setup = recipe->setup;

	if (recipe->stage_count && learner_find_param(setup.learner, "max-depth") >= 0)
		learner_set(&setup, "max-depth=0");
	return setup;
}

static struct model *train_states(const struct recipe *recipe, const struct input_data *input)
{
	const struct learner_setup setup = finished_setup(recipe);
	struct model *model = model_new(setup.learner, &input->data.features, &input->data.classes);

	model->metering = recipe->metering;
	if (!train_stages(model, recipe, input))
		model->finished = train_state(recipe, &setup, &input->data);
	if (model->finished)
		return model;
	model_free(model);
	return NULL;
}

/* Asks one stage, or `finished`, about the rows of a fold. `finished_row` is NULL for the latter.
 */
static void answer_fold(const struct model *model, size_t stage, const struct dataset *fold_rows,
			const uint32_t *finished_row, const struct folds *folds, uint32_t fold,
			struct model_answer *answers)
{
	struct model_answer *given = mem_alloc(fold_rows->rows, sizeof(*given));

	model_ask(model, stage, fold_rows->values, fold_rows->rows, given);
	for (size_t row = 0, next = 0; next < fold_rows->rows; row++)
		if (folds->of_row[finished_row ? finished_row[row] : row] == fold)
			answers[row] = given[next++];
	free(given);
}

static int hold_out_fold(const struct recipe *recipe, const struct input_data *input,
			 const struct folds *folds, uint32_t fold, struct held_out *held_out)
{
	size_t stages = held_out->stages;
	struct input_data train, test;
	struct model *model;
	int result;

	staged_split(input, folds, fold, &train, &test);
	model = train_states(recipe, &train);
	result = model ? 0 : -1;
	for (size_t s = 0; model && s < stages; s++)
		answer_fold(model, s, &test.stage[s].data, input->stage[s].finished_row, folds,
			    fold, held_out->answers[s]);
	if (model)
		answer_fold(model, stages, &test.data, NULL, folds, fold,
			    held_out->answers[stages]);
	model_free(model);
	input_data_free(&train);
	input_data_free(&test);
	return result;
}

/*
 * Whole captures are held out, since the model will meet new ones, unless most rows would then be
 * unlearnable, as when each capture is one class.
 */
static int make_folds(struct folds *folds, const struct dataset *data, uint64_t seed)
{
	if (folds_count_groups(data) >= HELD_OUT_FOLDS &&
	    !folds_make(folds, data, HELD_OUT_FOLDS, true, seed)) {
		if (2 * folds_count_unlearnable(folds, data) < data->rows)
			return 0;
		folds_free(folds);
	}
	return folds_make(folds, data, HELD_OUT_FOLDS, false, seed);
}

static int calibrate(struct model *model, const struct recipe *recipe,
		     const struct input_data *input)
{
	size_t stages = recipe->stage_count;
	struct held_out held_out = { stages };
	struct folds folds;
	int result = 0;

	if (make_folds(&folds, &input->data, recipe->setup.seed))
		return err_prefix("a cascade, and --unknown, hold out some rows");
	for (size_t s = 0; s <= stages; s++)
		held_out.answers[s] = mem_alloc(input->data.rows, sizeof(struct model_answer));
	for (uint32_t fold = 0; !result && fold < folds.count; fold++)
		result = hold_out_fold(recipe, input, &folds, fold, &held_out);
	if (!result)
		calibrate_stages(model, input, &held_out, recipe->stage_accuracy,
				 recipe->stage_support);
	if (!result && recipe->unknown_cost)
		result = calibrate_unknown(model, input, &held_out, recipe->unknown_cost);
	for (size_t s = 0; s <= stages; s++)
		free(held_out.answers[s]);
	folds_free(&folds);
	return result;
}

static struct model *train_model(const struct recipe *recipe, const struct input_data *input)
{
	struct model *model = train_states(recipe, input);

	if (model && (recipe->unknown_cost || recipe->stage_count > 1) &&
	    calibrate(model, recipe, input)) {
		model_free(model);
		return NULL;
	}
	return model;
}

/* With stages, features are chosen on flows as the last stage sees them. */
static struct model *train_selected(const struct recipe *recipe, const struct input_data *input)
{
	const struct dataset *data = &input->data;
	uint32_t *chosen = mem_alloc(data->features.count, sizeof(*chosen));
	struct model *model = NULL;
	struct input_data narrow;
	size_t count = 0;

	if (recipe->stage_count)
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
	for (size_t s = 0; s < recipe->stage_count; s++) {
		if (!input->stage[s].data.rows) {
			err_set("no training flow has %u packets with payload; lower --at",
				recipe->at[s]);
			return NULL;
		}
	}
	return recipe->select ? train_selected(recipe, input) : train_model(recipe, input);
}
