/* A random forest (Breiman, 2001): the mean of unpruned trees grown on bootstrap samples. */
#include <math.h>
#include <omp.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/progress.h"
#include "learn/c45.h"
#include "learn/grow.h"
#include "learn/saved.h"
#include "learn/tree_file.h"
#include "learn/tree_text.h"

#define MAX_TREES 10000
#define LOAD_THREADS 4 /* loading takes milliseconds, which starting more would cost */
#define BLOCK_ROWS 128 /* they stay in the first-level cache while every tree reads them */

enum {
	TREES,
	FEATURES,
	MIN_LEAF,
	MAX_DEPTH,
	SAMPLE
};

static const struct learner_param params[] = {
	{ "trees", "how many to grow", 100, 100, 1, MAX_TREES, true },
	{ "features", "tried at a node; 0 for the square root of all", 0, 0, 0,
	  DATASET_MAX_FEATURES, true },
	{ "min-leaf", "the fewest rows on each side of a test", 1, 1, 1, 1e9, true },
	C45_MAX_DEPTH_PARAM,
	{ "sample", "rows drawn for a tree, as a share of all", 1, 1, 1e-6, 1 },
	{ NULL },
};

struct forest {
	size_t count;
	struct tree *tree[];
};

static struct forest *forest_new(size_t count)
{
	struct forest *forest = mem_alloc(1, sizeof(*forest) + count * sizeof(*forest->tree));

	forest->count = count;
	return forest;
}

static void free_state(void *state)
{
	struct forest *forest = state;

	for (size_t t = 0; forest && t < forest->count; t++)
		tree_free(forest->tree[t]);
	free(forest);
}

/* What bootstrap samples are drawn from. A row's chance follows its weight. */
struct urn {
	struct cases cases;
	double *weight_through; /* the running total, or NULL if the weights are equal */
	size_t draws;
};

static struct urn urn_make(const struct dataset *data, double share)
{
	struct urn urn = { cases_of(data) };
	bool equal = true;
	double total = 0;

	urn.draws = ceil(share * urn.cases.count);
	for (size_t i = 0; i < urn.cases.count; i++)
		equal = equal && urn.cases.item[i].weight == urn.cases.item[0].weight;
	if (equal)
		return urn;
	urn.weight_through = mem_alloc(urn.cases.count, sizeof(*urn.weight_through));
	for (size_t i = 0; i < urn.cases.count; i++)
		urn.weight_through[i] = total += urn.cases.item[i].weight;
	return urn;
}

static size_t urn_draw(const struct urn *urn, struct rng *rng)
{
	size_t first = 0, count = urn->cases.count;
	double target;

	if (!urn->weight_through)
		return rng_below(rng, count);
	target = rng_real(rng) * urn->weight_through[count - 1];
	for (; count > 1; count -= count / 2)
		first += urn->weight_through[first + count / 2 - 1] <= target ? count / 2 : 0;
	return first;
}

/* Each row that was drawn, weighing as many times as it was. */
static struct cases urn_sample(const struct urn *urn, struct rng *rng)
{
	struct cases sample = { mem_resize(NULL, urn->cases.count, sizeof(*sample.item)) };
	uint32_t *times = mem_alloc(urn->cases.count, sizeof(*times));

	for (size_t draw = 0; draw < urn->draws; draw++)
		times[urn_draw(urn, rng)]++;
	for (size_t i = 0; i < urn->cases.count; i++) {
		sample.item[sample.count] = urn->cases.item[i];
		sample.item[sample.count].weight = times[i];
		sample.count += times[i] > 0;
	}
	free(times);
	return sample;
}

static struct tree *grow_one(const struct ranks *ranks, const struct urn *urn,
			     const struct learner_setup *setup, size_t number)
{
	struct rng rng = rng_seed(setup->seed, number);
	const struct grow_settings settings = {
		.min_leaf = setup->param[MIN_LEAF],
		.max_depth = setup->param[MAX_DEPTH],
		.draws = setup->param[FEATURES] ?: ceil(sqrt(ranks->features)),
		.rng = &rng,
	};
	struct cases sample = urn_sample(urn, &rng);
	struct tree *tree = grow_tree(ranks, sample, &settings);

	free(sample.item);
	return tree;
}

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	struct forest *forest = forest_new(setup->param[TREES]);
	struct urn urn = urn_make(data, setup->param[SAMPLE]);
	bool outermost = !omp_get_level();
	struct ranks ranks;

	ranks_make(&ranks, data);
#pragma omp parallel for schedule(dynamic)
	for (size_t t = 0; t < forest->count; t++) {
		if (outermost)
			progress_show("growing a forest", t, forest->count);
		forest->tree[t] = grow_one(&ranks, &urn, setup, t);
	}
	ranks_free(&ranks);
	free(urn.cases.item);
	free(urn.weight_through);
	return forest;
}

static void add_votes(const struct tree *tree, const double *rows, size_t count, float *sums)
{
	uint32_t leaf[BLOCK_ROWS];

	tree_find_leaves(tree, rows, count, leaf);
	for (size_t i = 0; i < count; i++, sums += tree->classes) {
		if (tree->node[leaf[i]].mixed)
			tree_add_leaf(tree, leaf[i], 1, sums);
		else
			sums[tree->node[leaf[i]].class_id]++;
	}
}

static void predict_block(const struct forest *forest, const double *rows, size_t count,
			  float *probabilities)
{
	size_t features = forest->tree[0]->features, classes = forest->tree[0]->classes;
	bool missing = tree_may_miss_values(rows, count * features);

	memset(probabilities, 0, count * classes * sizeof(*probabilities));
	for (size_t t = 0; t < forest->count; t++)
		add_votes(forest->tree[t], rows, count, probabilities);
	for (size_t i = 0; i < count; i++, rows += features, probabilities += classes) {
		if (missing && tree_may_miss_values(rows, features)) {
			memset(probabilities, 0, classes * sizeof(*probabilities));
			for (size_t t = 0; t < forest->count; t++)
				tree_add_probabilities(forest->tree[t], rows, probabilities);
		}
		for (size_t c = 0; c < classes; c++)
			probabilities[c] /= forest->count;
	}
}

static void predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct forest *forest = state;

	for (size_t first = 0; first < count; first += BLOCK_ROWS)
		predict_block(forest, rows + first * forest->tree[0]->features,
			      MIN(BLOCK_ROWS, count - first),
			      probabilities + first * forest->tree[0]->classes);
}

static json_t *save(const void *state)
{
	const struct forest *forest = state;
	json_t *trees = json_array();

	for (size_t t = 0; t < forest->count; t++)
		json_array_append_new(trees, tree_file_save(forest->tree[t]));
	return json_pack("{so}", "trees", trees);
}

static struct tree *load_tree(const json_t *trees, size_t t, const struct learner_shape *shape)
{
	struct tree *tree = tree_file_load(json_array_get(trees, t), shape);

	if (!tree || !tree->smoothing)
		return tree;
	err_set("'smoothing' is not 0");
	tree_free(tree);
	return NULL;
}

static void *load(const json_t *saved, const struct learner_shape *shape)
{
	const json_t *trees = saved_get_list(saved, "trees", 1, MAX_TREES);
	struct forest *forest = trees ? forest_new(json_array_size(trees)) : NULL;

	if (!forest)
		return NULL;
#pragma omp parallel for schedule(dynamic) num_threads(MIN(omp_get_max_threads(), LOAD_THREADS))
	for (size_t t = 0; t < forest->count; t++)
		forest->tree[t] = load_tree(trees, t, shape);
	for (size_t t = 0; t < forest->count; t++) {
		if (forest->tree[t])
			continue;
		/* The error on record may be another tree's. */
		tree_free(load_tree(trees, t, shape));
		err_prefix("tree %zu", t + 1);
		free_state(forest);
		return NULL;
	}
	return forest;
}

/* For each feature, the share of all tests that read it, weighted by the rows that met them. */
static double *feature_use(const struct forest *forest)
{
	size_t features = forest->tree[0]->features;
	double *use = mem_alloc(features, sizeof(*use)), total = 0;

	for (size_t t = 0; t < forest->count; t++) {
		const struct tree *tree = forest->tree[t];

		for (uint32_t at = 0; at < tree->count; at++) {
			if (tree_is_leaf(tree, at))
				continue;
			use[tree->node[at].feature] += tree->evidence[at].weight;
			total += tree->evidence[at].weight;
		}
	}
	for (size_t f = 0; total && f < features; f++)
		use[f] /= total;
	return use;
}

static void describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct forest *forest = state;
	double *use = feature_use(forest);

	for (size_t t = 0; t < forest->count; t++) {
		char *size = tree_text_size(forest->tree[t]);

		fprintf(out, "tree %zu: %s\n", t + 1, size);
		free(size);
	}
	fputs("\nshare of the tests that training rows met:\n", out);
	for (size_t f = 0; f < shape->features->count; f++)
		fprintf(out, "%6.1f%%  %s\n", 100 * use[f], shape->features->name[f]);
	free(use);
}

/* Of the trees that agree with the forest, follows the one whose leaf saw the most rows. */
static void explain(const void *state, const struct learner_shape *shape, const double *row,
		    FILE *out)
{
	const struct forest *forest = state;
	struct learner_answer answer;
	size_t agreeing = 0, chosen = 0;
	float most = 0;

	learner_classify_batch(&forest_learner, forest, shape->classes->count, row, 1, &answer);
	for (size_t t = 0; t < forest->count; t++) {
		const struct tree *tree = forest->tree[t];
		struct learner_answer own;
		uint32_t leaf;

		c45_learner.answer(tree, row, 1, &own);
		if (own.class_id != answer.class_id)
			continue;
		agreeing++;
		tree_find_leaves(tree, row, 1, &leaf);
		if (tree->evidence[leaf].weight > most) {
			most = tree->evidence[leaf].weight;
			chosen = t;
		}
	}
	fprintf(out, "%zu of %zu trees agree; in tree %zu: ", agreeing, forest->count, chosen + 1);
	tree_text_path(forest->tree[chosen], shape, row, out);
}

const struct learner forest_learner = {
	.name = "forest",
	.summary = "random forest",
	.params = params,
	.slow = true,
	.train = train,
	.predict = predict,
	.save = save,
	.load = load,
	.describe = describe,
	.explain = explain,
	.free = free_state,
};
