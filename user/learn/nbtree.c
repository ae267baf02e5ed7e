/*
 * NBTree (Kohavi, 1996): a decision tree with naive Bayes at its leaves. A node splits if that
 * lowers the cross-validated error of naive Bayes by a set share. Where one split falls short, a
 * few more levels may earn that share together; otherwise they are undone.
 */
#include <omp.h>

#include "base/mem.h"
#include "base/progress.h"
#include "base/rng.h"
#include "learn/bayes_cross.h"
#include "learn/bayes_tables.h"
#include "learn/part.h"
#include "learn/saved.h"

/* Bounds every recursion, and keeps a model file within Jansson's nesting limit. */
#define MAX_DEPTH 200
/* A side with fewer rows cannot be cross-validated to any purpose. */
#define MIN_SIDE_ROWS 5
#define PARALLEL_VALUES 2000

enum {
	FOLDS,
	MIN_GAIN,
	MIN_CASES,
	LOOKAHEAD,
	ALPHA,
	CANDIDATES,
	SAMPLE
};

static const struct learner_param params[] = {
	[FOLDS] = { "folds", "folds that measure a node's error", 5, 5, 2, 100, true },
	[MIN_GAIN] = { "min-gain", "share of its error that a split must remove", 0.05, 0.05, 0,
		       1 },
	[MIN_CASES] = { "min-cases", "rows that a node needs to split", 30, 30, 1, 1e9, true },
	[LOOKAHEAD] = { "lookahead", "splits in a row that may wait for deeper ones to pay", 4, 4,
			0, MAX_DEPTH, true },
	[ALPHA] = BAYES_ALPHA_PARAM(0.1, 1),
	[CANDIDATES] = { "candidates", "features of most gain tried at a node; 0 for all", 24, 0, 0,
			 DATASET_MAX_FEATURES, true },
	[SAMPLE] = { "sample", "rows that a large node chooses its split on; 0 for all", 20000, 0,
		     0, 1e9, true },
	{ 0 },
};

/* A leaf has tables, and any other node has children. */
struct node {
	struct bayes_tables *tables;
	struct part_split split;
	struct node *child[2];
	double errors; /* cross-validated, while the tree grows */
};

struct nbtree {
	size_t features;
	size_t classes;
	struct node *root;
};

struct candidate {
	struct part_split split;
	double gain;
	double errors;
};

struct grower {
	const struct learner_setup *setup;
	size_t rows_done;
	size_t rows;
};

static void node_free(struct node *node)
{
	if (!node)
		return;
	bayes_tables_free(node->tables);
	node_free(node->child[0]);
	node_free(node->child[1]);
	free(node);
}

static double split_errors(const struct part *part, struct part_split *split, const double *param)
{
	uint8_t *side = part_divide(part, split);
	double errors = 0;

	for (uint8_t s = 0; s < 2; s++) {
		struct part half = part_take(part, side, s);
		struct binned binned = part_discretise(&half);

		errors += bayes_cross_errors(&binned, param[FOLDS], param[ALPHA]);
		binned_free(&binned);
		part_free(&half);
	}
	free(side);
	return errors;
}

static int by_gain(const void *a, const void *b)
{
	const struct candidate *one = a, *other = b;

	if (one->gain != other->gain)
		return one->gain < other->gain ? 1 : -1;
	return one->split.feature > other->split.feature ? 1 : -1;
}

/* Each feature's cut of least entropy, best first. Returns how many are worth trying. */
static size_t find_candidates(const struct part *part, size_t most, struct candidate *candidate)
{
	size_t count = 0;

#pragma omp parallel for schedule(dynamic) if (part->rows * part->features > 10 * PARALLEL_VALUES)
	for (size_t f = 0; f < part->features; f++) {
		candidate[f].split.feature = f;
		candidate[f].gain =
			discretiser_best_cut(&part->column[f], part->weight, part->classes,
					     MIN_SIDE_ROWS, &candidate[f].split.threshold);
	}
	qsort(candidate, part->features, sizeof(*candidate), by_gain);
	while (count < part->features && candidate[count].gain > 0 && (!most || count < most))
		count++;
	return count;
}

/* The split of fewest errors, which are infinite if there is no split. */
static struct candidate find_split(const struct part *part, const double *param)
{
	struct candidate *candidate = mem_alloc(part->features, sizeof(*candidate));
	size_t count = find_candidates(part, param[CANDIDATES], candidate);
	struct candidate best = { .errors = INFINITY };

#pragma omp parallel for schedule(dynamic) if (part->rows * part->features > PARALLEL_VALUES)
	for (size_t i = 0; i < count; i++)
		candidate[i].errors = split_errors(part, &candidate[i].split, param);
	for (size_t i = 0; i < count; i++)
		if (candidate[i].errors < best.errors)
			best = candidate[i];
	free(candidate);
	return best;
}

static bool choose_split(const struct learner_setup *setup, const struct part *part,
			 struct part_split *split)
{
	struct rng rng = rng_seed(setup->seed, part->rows);
	struct candidate best;

	if (setup->param[SAMPLE] > 0 && part->rows > setup->param[SAMPLE]) {
		uint8_t *drawn = mem_resize(NULL, part->rows, sizeof(*drawn));
		struct part sample;

		for (size_t row = 0; row < part->rows; row++)
			drawn[row] = rng_below(&rng, part->rows) < setup->param[SAMPLE];
		sample = part_take(part, drawn, true);
		best = find_split(&sample, setup->param);
		part_free(&sample);
		free(drawn);
	} else {
		best = find_split(part, setup->param);
	}
	*split = best.split;
	return isfinite(best.errors);
}

/* Its tables are NULL on failure. */
static struct node *make_leaf(const struct part *part, const double *param)
{
	struct node *node = mem_alloc(1, sizeof(*node));
	struct binned binned = part_discretise(part);

	node->tables = bayes_tables_fit(&binned, NULL, param[ALPHA]);
	node->errors = bayes_cross_errors(&binned, param[FOLDS], param[ALPHA]);
	binned_free(&binned);
	return node;
}

static double errors_below(const struct node *node)
{
	return node->child[0]->errors + node->child[1]->errors;
}

static bool split_pays(const struct node *node, const double *param)
{
	return errors_below(node) < node->errors * (1 - param[MIN_GAIN]);
}

/* Leaves a node that has both tables and children with only one of the two. */
static void settle(struct node *node, const double *param)
{
	if (split_pays(node, param)) {
		node->errors = errors_below(node);
		bayes_tables_free(node->tables);
		node->tables = NULL;
		return;
	}
	for (size_t s = 0; s < 2; s++) {
		node_free(node->child[s]);
		node->child[s] = NULL;
	}
}

static void drop_rows(struct grower *grower, struct part *part)
{
	grower->rows_done += part->rows;
	if (!omp_get_level())
		progress_show("growing a tree", grower->rows_done, grower->rows);
	part_free(part);
}

/*
 * Grows a leaf into a subtree, if that pays. `unpaid` counts the splits in a row above it that did
 * not pay by themselves. It frees `part` before going deeper, so rows are held twice at most.
 */
static void grow(struct grower *grower, struct node *node, struct part *part, size_t depth,
		 size_t unpaid)
{
	const double *param = grower->setup->param;
	struct part half[2];
	uint8_t *side;

	if (!node->tables || node->errors <= 0 || depth == MAX_DEPTH ||
	    part->rows < param[MIN_CASES] || !choose_split(grower->setup, part, &node->split)) {
		drop_rows(grower, part);
		return;
	}
	side = part_divide(part, &node->split);
	for (size_t s = 0; s < 2; s++) {
		half[s] = part_take(part, side, s);
		node->child[s] = make_leaf(&half[s], param);
	}
	free(side);
	part_free(part);
	unpaid = split_pays(node, param) ? 0 : unpaid + 1;
	for (size_t s = 0; s < 2; s++) {
		if (unpaid <= param[LOOKAHEAD])
			grow(grower, node->child[s], &half[s], depth + 1, unpaid);
		else
			drop_rows(grower, &half[s]);
	}
	settle(node, param);
}

static int count_cells(size_t *cells, const struct bayes_tables *tables)
{
	if (!tables)
		return -1;
	*cells += bayes_tables_cells(tables);
	return *cells > BAYES_MAX_CELLS ? bayes_refuse_size() : 0;
}

static int check_size(const struct node *node, size_t *cells)
{
	if (!node->child[0])
		return count_cells(cells, node->tables);
	return check_size(node->child[0], cells) ?: check_size(node->child[1], cells);
}

static void nbtree_free(void *state)
{
	struct nbtree *tree = state;

	if (tree)
		node_free(tree->root);
	free(tree);
}

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	struct nbtree *tree = mem_alloc(1, sizeof(*tree));
	struct grower grower = { setup, .rows = data->rows };
	struct part part = part_whole(data);
	size_t cells = 0;

	*tree = (struct nbtree){ part.features, part.classes, make_leaf(&part, setup->param) };
	grow(&grower, tree->root, &part, 0, 0);
	if (!check_size(tree->root, &cells))
		return tree;
	nbtree_free(tree);
	return NULL;
}

static void predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct nbtree *tree = state;

	for (size_t i = 0; i < count; i++, rows += tree->features) {
		const struct node *node = tree->root;

		while (!node->tables) {
			double value = rows[node->split.feature];

			node = node->child[isnan(value) ? node->split.missing_side
							: value > node->split.threshold];
		}
		bayes_tables_predict(node->tables, rows, 1, probabilities + i * tree->classes);
	}
}

static json_t *save_node(const struct node *node)
{
	json_t *saved;

	if (node->tables)
		return bayes_tables_save(node->tables);
	saved = json_object();
	saved_put_int(saved, "feature", node->split.feature);
	saved_put_real(saved, "threshold", node->split.threshold);
	saved_put_int(saved, "missing_side", node->split.missing_side);
	json_object_set_new(
		saved, "sides",
		json_pack("[oo]", save_node(node->child[0]), save_node(node->child[1])));
	return saved;
}

static json_t *save(const void *state)
{
	return save_node(((const struct nbtree *)state)->root);
}

static int load_node(struct node **place, const json_t *saved, const struct learner_shape *shape,
		     size_t depth, size_t *cells)
{
	struct node *node = *place = mem_alloc(1, sizeof(*node));
	struct part_split *split = &node->split;
	const json_t *sides;

	if (!json_object_get(saved, "sides")) {
		node->tables = bayes_tables_load(saved, shape);
		return count_cells(cells, node->tables);
	}
	if (depth == MAX_DEPTH)
		return err_set("the tree is deeper than %d", MAX_DEPTH);
	sides = saved_get_list(saved, "sides", 2, 2);
	if (!sides ||
	    saved_get_size(saved, "feature", 0, shape->features->count - 1, &split->feature) ||
	    saved_get_real(saved, "threshold", -DBL_MAX, DBL_MAX, &split->threshold) ||
	    saved_get_size(saved, "missing_side", 0, 1, &split->missing_side))
		return -1;
	for (size_t s = 0; s < 2; s++)
		if (load_node(&node->child[s], json_array_get(sides, s), shape, depth + 1, cells))
			return -1;
	return 0;
}

static void *load(const json_t *saved, const struct learner_shape *shape)
{
	struct nbtree *tree = mem_alloc(1, sizeof(*tree));
	size_t cells = 0;

	*tree = (struct nbtree){ shape->features->count, shape->classes->count };
	if (!load_node(&tree->root, saved, shape, 0, &cells))
		return tree;
	nbtree_free(tree);
	return NULL;
}

static void describe_leaf(const struct bayes_tables *tables, const struct learner_shape *shape,
			  FILE *out)
{
	const struct bayes_prior *prior = bayes_tables_prior(tables);
	const char *separator = " (";

	fputs("naive Bayes", out);
	for (size_t c = 0; c < prior->classes; c++) {
		if (prior->weight[c] <= 0)
			continue;
		fprintf(out, "%s%s %.7g", separator, shape->classes->name[c], prior->weight[c]);
		separator = ", ";
	}
	fputs(*separator == ',' ? ")\n" : "\n", out);
}

static void describe_node(const struct node *node, const struct learner_shape *shape, size_t depth,
			  FILE *out)
{
	if (node->tables) {
		describe_leaf(node->tables, shape, out);
		return;
	}
	for (size_t s = 0; s < 2; s++) {
		for (size_t level = 0; level < depth; level++)
			fputs("|   ", out);
		fprintf(out, "%s %s %.10g%s", shape->features->name[node->split.feature],
			s ? ">" : "<=", node->split.threshold,
			node->child[s]->tables ? ": " : "\n");
		describe_node(node->child[s], shape, depth + 1, out);
	}
}

static void describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	describe_node(((const struct nbtree *)state)->root, shape, 0, out);
}

const struct learner nbtree_learner = {
	.name = "nbtree",
	.summary = "decision tree with naive Bayes at its leaves",
	.params = params,
	.slow = true,
	.train = train,
	.predict = predict,
	.save = save,
	.load = load,
	.describe = describe,
	.free = nbtree_free,
};
