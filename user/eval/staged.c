#include "eval/staged.h"

#include "base/mem.h"

static void subset_stage(struct input_stage *part, const struct input_stage *stage,
			 const uint32_t *rows, size_t row_count, const uint32_t *features,
			 size_t feature_count)
{
	uint32_t *kept = mem_alloc(stage->data.rows, sizeof(*kept));
	size_t count = 0, at = 0;

	part->finished_row = mem_alloc(stage->data.rows, sizeof(*part->finished_row));
	for (size_t row = 0; row < stage->data.rows; row++) {
		uint32_t finished = stage->finished_row[row];

		while (rows && at < row_count && rows[at] < finished)
			at++;
		if (!rows || (at < row_count && rows[at] == finished)) {
			part->finished_row[count] = rows ? at : finished;
			kept[count++] = row;
		}
	}
	dataset_subset(&part->data, &stage->data, kept, count, features, feature_count);
	free(kept);
}

void staged_subset(struct input_data *part, const struct input_data *input, const uint32_t *rows,
		   size_t row_count, const uint32_t *features, size_t feature_count)
{
	*part = (struct input_data){ .stage = mem_alloc(input->stage_count, sizeof(*part->stage)),
				     .stage_count = input->stage_count };
	dataset_subset(&part->data, &input->data, rows, row_count, features, feature_count);
	for (size_t s = 0; s < input->stage_count; s++)
		subset_stage(&part->stage[s], &input->stage[s], rows, row_count, features,
			     feature_count);
}

void staged_sample(struct input_data *input, size_t per_class, uint64_t seed)
{
	struct input_data all = *input;
	size_t count;
	uint32_t *rows = folds_sample(&all.data, per_class, seed, &count);

	staged_subset(input, &all, rows, count, NULL, 0);
	input_data_free(&all);
	free(rows);
}

void staged_split(const struct input_data *input, const struct folds *folds, uint32_t fold,
		  struct input_data *train, struct input_data *test)
{
	uint32_t *rows = mem_alloc(input->data.rows, sizeof(*rows));

	for (int inside = 0; inside < 2; inside++) {
		size_t count = 0;

		for (size_t row = 0; row < input->data.rows; row++)
			if ((folds->of_row[row] == fold) == inside)
				rows[count++] = row;
		staged_subset(inside ? test : train, input, rows, count, NULL, 0);
	}
	free(rows);
}

struct asking {
	const struct model *model;
	uint32_t *column; /* for each of the model's features */
	struct model_answer *answers;
};

/* Asks one stage about its rows whose flows still wait for it. */
static void ask(const struct asking *asking, size_t stage, const struct dataset *data,
		const uint32_t *finished_row)
{
	uint32_t *rows = mem_resize(NULL, data->rows, sizeof(*rows));
	struct model_answer *given;
	struct dataset waiting;
	size_t count = 0;

	for (size_t row = 0; row < data->rows; row++) {
		rows[count] = row;
		count += asking->answers[finished_row ? finished_row[row] : row].stage >= stage;
	}
	dataset_subset(&waiting, data, rows, count, asking->column, asking->model->features.count);
	given = mem_resize(NULL, count, sizeof(*given));
	model_ask(asking->model, stage, waiting.values, count, given);
	for (size_t i = 0; i < count; i++)
		if (given[i].stage == stage)
			asking->answers[finished_row ? finished_row[rows[i]] : rows[i]] = given[i];
	free(given);
	dataset_free(&waiting);
	free(rows);
}

/* Returns 1 if the columns are just the model's. */
static int find_columns(const struct model *model, const struct dataset *data, uint32_t *columns)
{
	bool same = model->features.count == data->features.count;

	for (size_t f = 0; f < model->features.count; f++) {
		int column = names_find(&data->features, model->features.name[f]);

		if (column < 0)
			return err_set("the model needs the feature '%s', which the input lacks",
				       model->features.name[f]);
		columns[f] = column;
		same = same && columns[f] == f;
	}
	return same;
}

struct model_answer *staged_answer(const struct model *model, const struct input_data *input)
{
	const struct dataset *data = &input->data;
	struct asking asking = { model, mem_alloc(model->features.count, sizeof(uint32_t)) };
	int same = find_columns(model, data, asking.column);

	if (same >= 0)
		asking.answers = mem_resize(NULL, data->rows, sizeof(*asking.answers));
	if (same > 0 && !input->stage_count) {
		model_ask(model, model->stage_count, data->values, data->rows, asking.answers);
	} else if (same >= 0) {
		for (size_t row = 0; row < data->rows; row++)
			asking.answers[row].stage = model->stage_count;
		for (size_t s = 0; s < input->stage_count; s++)
			ask(&asking, s, &input->stage[s].data, input->stage[s].finished_row);
		ask(&asking, model->stage_count, data, NULL);
	}
	free(asking.column);
	return asking.answers;
}
