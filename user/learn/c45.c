/* C4.5 (Quinlan, 1993 and 1996) as a learner. */
#include "learn/c45.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/grow.h"
#include "learn/tree_file.h"
#include "learn/tree_text.h"

#define BLOCK_ROWS 128 /* still in cache when they are searched for missing values */

enum {
	CONFIDENCE,
	MIN_LEAF,
	RAISING,
	MAX_DEPTH,
	SMOOTHING
};

static const struct learner_param params[] = {
	C45_PARAMS,
	{ "smoothing", "imagined rows a leaf: small leaves are less sure", 1, 0, 0, 1000 },
	{ NULL },
};

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	const struct grow_settings settings = {
		.min_leaf = setup->param[MIN_LEAF],
		.max_depth = setup->param[MAX_DEPTH],
		.smoothing = setup->param[SMOOTHING],
		.confidence = setup->param[CONFIDENCE],
		.raising = setup->param[RAISING],
	};
	struct cases cases = cases_of(data);
	struct ranks ranks;
	struct tree *tree;

	ranks_make(&ranks, data);
	tree = grow_tree(&ranks, cases, &settings);
	ranks_free(&ranks);
	free(cases.item);
	return tree;
}

static void predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct tree *tree = state;

	memset(probabilities, 0, count * tree->classes * sizeof(*probabilities));
	for (size_t i = 0; i < count; i++)
		tree_add_probabilities(tree, rows + i * tree->features,
				       probabilities + i * tree->classes);
}

static void answer_block(const struct tree *tree, const double *rows, size_t count,
			 struct learner_answer *answers)
{
	float probabilities[DATASET_MAX_CLASSES];
	uint32_t leaf[BLOCK_ROWS];
	bool missing = tree_may_miss_values(rows, count * tree->features);

	tree_find_leaves(tree, rows, count, leaf);
	for (size_t i = 0; i < count; i++, rows += tree->features) {
		answers[i] = (struct learner_answer){ tree->node[leaf[i]].class_id,
						      tree->evidence[leaf[i]].confidence };
		if (missing && tree_may_miss_values(rows, tree->features)) {
			predict(tree, rows, 1, probabilities);
			answers[i] = learner_likeliest(probabilities, tree->classes);
		}
	}
}

static void answer(const void *state, const double *rows, size_t count,
		   struct learner_answer *answers)
{
	const struct tree *tree = state;

	for (size_t first = 0; first < count; first += BLOCK_ROWS)
		answer_block(tree, rows + first * tree->features, MIN(BLOCK_ROWS, count - first),
			     answers + first);
}

static json_t *save(const void *state)
{
	return tree_file_save(state);
}

static void *load(const json_t *saved, const struct learner_shape *shape)
{
	return tree_file_load(saved, shape);
}

static void describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	char *size = tree_text_size(state);

	tree_text_print(state, shape, out);
	fprintf(out, "\n%s\n", size);
	free(size);
}

static void explain(const void *state, const struct learner_shape *shape, const double *row,
		    FILE *out)
{
	tree_text_path(state, shape, row, out);
}

static void free_state(void *state)
{
	tree_free(state);
}

const struct learner c45_learner = {
	.name = "c45",
	.summary = "C4.5 decision tree; the one learner that runs in the kernel",
	.params = params,
	.train = train,
	.predict = predict,
	.answer = answer,
	.save = save,
	.load = load,
	.describe = describe,
	.explain = explain,
	.free = free_state,
};
