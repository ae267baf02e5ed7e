#include "eval/calibrate.h"

#include "base/mem.h"

/* A class with fewer right answers says too little of its confidence. */
#define MIN_ANSWERS_OF_CLASS 10

/* Of the rows that reach a leaf. */
struct record_of_leaf {
	size_t rows;
	size_t right_now;
	size_t right_at_end;
};

static void calibrate_stage(struct tree *tree, const struct input_stage *stage,
			    const struct model_answer *now, const struct model_answer *at_end,
			    double accuracy, size_t support)
{
	const struct dataset *data = &stage->data;
	struct record_of_leaf *records = mem_alloc(tree->count, sizeof(*records));
	uint32_t *leaves = mem_alloc(data->rows, sizeof(*leaves));

	tree_find_leaves(tree, data->values, data->rows, leaves);
	for (size_t row = 0; row < data->rows; row++) {
		struct record_of_leaf *record = &records[leaves[row]];
		int32_t truth = data->label[row];

		record->rows++;
		record->right_now +=
			now[row].class_id == truth && tree->node[leaves[row]].class_id == truth;
		record->right_at_end += at_end[stage->finished_row[row]].class_id == truth;
	}
	for (uint32_t at = 0; at < tree->count; at++) {
		const struct record_of_leaf *record = &records[at];

		tree->node[at].waits =
			tree_is_leaf(tree, at) &&
			(record->rows < support || record->right_now < accuracy * record->rows ||
			 record->right_now < record->right_at_end);
	}
	free(leaves);
	free(records);
}

void calibrate_stages(struct model *model, const struct input_data *input,
		      const struct held_out *held_out, double accuracy, size_t support)
{
	for (size_t s = 0; s + 1 < model->stage_count && model_tree(model, s); s++)
		calibrate_stage(model->stage[s].state, &input->stage[s], held_out->answers[s],
				held_out->answers[model->stage_count], accuracy, support);
}

/* For each flow, the held-out answer of the stage at which the model decides it. */
static struct model_answer *deciding_answers(const struct model *model,
					     const struct input_data *input,
					     const struct held_out *held_out)
{
	struct model_answer *answers =
		mem_copy(held_out->answers[model->stage_count], input->data.rows, sizeof(*answers));

	for (size_t s = model->stage_count; s--;) {
		const struct input_stage *stage = &input->stage[s];
		struct model_answer *given = mem_alloc(stage->data.rows, sizeof(*given));

		model_ask(model, s, stage->data.values, stage->data.rows, given);
		for (size_t row = 0; row < stage->data.rows; row++)
			if (given[row].stage == s)
				answers[stage->finished_row[row]] = held_out->answers[s][row];
		free(given);
	}
	return answers;
}

static int by_confidence(const void *a, const void *b)
{
	const struct model_answer *x = a, *y = b;

	return (x->confidence > y->confidence) - (x->confidence < y->confidence);
}

static void wait_below(struct tree *tree, float confidence)
{
	for (uint32_t at = 0; at < tree->count; at++)
		if (tree_is_leaf(tree, at) && tree->evidence[at].confidence < confidence)
			tree->node[at].waits = true;
}

/*
 * The highest confidence that gives up at most `cost` of the answers, which are sorted, and half of
 * any class's. A small class is less sure of itself, and could otherwise bear the whole cost.
 */
static float find_threshold(const struct model_answer *answers, size_t count, size_t classes,
			    double cost)
{
	size_t *total = mem_alloc(classes, sizeof(*total));
	size_t *below = mem_alloc(classes, sizeof(*below));
	size_t at = 0, most = cost * (count - 1);

	for (size_t i = 0; i < count; i++)
		total[answers[i].class_id]++;
	for (; at < most; at++) {
		int32_t id = answers[at].class_id;

		if (total[id] >= MIN_ANSWERS_OF_CLASS && ++below[id] > total[id] / 2)
			break;
	}
	free(below);
	free(total);
	return answers[at].confidence;
}

int calibrate_unknown(struct model *model, const struct input_data *input,
		      const struct held_out *held_out, double cost)
{
	struct model_answer *answers = deciding_answers(model, input, held_out);
	size_t right = 0;

	for (size_t row = 0; row < input->data.rows; row++)
		if (answers[row].class_id == input->data.label[row])
			answers[right++] = answers[row];
	qsort(answers, right, sizeof(*answers), by_confidence);
	model->unknown_below =
		right ? find_threshold(answers, right, model->classes.count, cost) : 0;
	free(answers);
	for (size_t s = 0; s < model->stage_count && model_tree(model, s); s++)
		wait_below(model->stage[s].state, model->unknown_below);
	return right ? 0
		     : err_set("--unknown: no held-out row was classified rightly; add more rows");
}
