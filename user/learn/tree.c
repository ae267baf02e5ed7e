#include "learn/tree.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Rows that walk together: their values and the walk's own state fit the first-level cache. */
#define WALK_ROWS 128
#define SWEEPS 3 /* levels between one search for finished rows and the next */

static void set_capacity(struct tree *tree, size_t nodes)
{
	tree->capacity = nodes;
	tree->node = mem_resize(tree->node, nodes, sizeof(*tree->node));
	tree->evidence = mem_resize(tree->evidence, nodes, sizeof(*tree->evidence));
}

struct tree *tree_new(size_t features, size_t classes, float smoothing, size_t expected_nodes)
{
	struct tree *tree = mem_alloc(1, sizeof(*tree));

	*tree = (struct tree){ features, classes, smoothing, .count = 1 };
	set_capacity(tree, MAX(expected_nodes, 1));
	return tree;
}

uint32_t tree_make_split(struct tree *tree, uint32_t at, uint16_t feature, double threshold)
{
	uint32_t left = tree->count;

	tree->count += 2;
	if (tree->count > tree->capacity)
		set_capacity(tree, 2 * tree->count);
	tree->node[at] = (struct tree_node){ threshold, left, feature };
	return left;
}

static float leaf_probability(const struct tree *tree, float share, float weight)
{
	return (share + tree->smoothing / tree->classes) / (weight + tree->smoothing);
}

void tree_make_leaf(struct tree *tree, uint32_t at, const struct tree_share *shares, size_t count)
{
	struct tree_share heaviest = shares[0];
	float weight = 0;

	for (size_t i = 0; i < count; i++) {
		weight += shares[i].weight;
		if (shares[i].weight > heaviest.weight)
			heaviest = shares[i];
	}
	tree->node[at] = (struct tree_node){ NAN, at - 1, 0, heaviest.class_id, count > 1 };
	tree->evidence[at] =
		(struct tree_evidence){ weight, leaf_probability(tree, heaviest.weight, weight),
					tree->share_count };
	if (count == 1)
		return;
	mem_reserve(tree->share, tree->share_capacity, tree->share_count + count + 1);
	memcpy(tree->share + tree->share_count, shares, count * sizeof(*shares));
	tree->share_count += count;
	tree->share[tree->share_count++] = (struct tree_share){ -1 };
}

void tree_finish(struct tree *tree)
{
	double tested = 0;

	for (uint32_t at = tree->count; at--;) {
		const struct tree_evidence *left;

		if (tree_is_leaf(tree, at))
			continue;
		left = &tree->evidence[tree->node[at].left];
		tree->evidence[at] = (struct tree_evidence){ left[0].weight + left[1].weight };
		tested += tree->evidence[at].weight;
	}
	tree->usual_depth = tested / tree->evidence->weight;
	set_capacity(tree, tree->count);
}

void tree_free(struct tree *tree)
{
	if (!tree)
		return;
	free(tree->node);
	free(tree->evidence);
	free(tree->share);
	free(tree);
}

static unsigned int depth_below(const struct tree *tree, uint32_t at)
{
	unsigned int left, right;

	if (tree_is_leaf(tree, at))
		return 0;
	left = depth_below(tree, tree->node[at].left);
	right = depth_below(tree, tree->node[at].left + 1);
	return 1 + MAX(left, right);
}

unsigned int tree_depth(const struct tree *tree)
{
	return depth_below(tree, 0);
}

bool tree_has_waiting_leaf(const struct tree *tree)
{
	for (size_t at = 0; at < tree->count; at++)
		if (tree->node[at].waits)
			return true;
	return false;
}

const struct tree_share *tree_shares(const struct tree *tree, uint32_t leaf, struct tree_share *one,
				     size_t *count)
{
	const struct tree_share *shares;

	*count = 1;
	if (!tree->node[leaf].mixed) {
		*one = (struct tree_share){ tree->node[leaf].class_id,
					    tree->evidence[leaf].weight };
		return one;
	}
	shares = tree->share + tree->evidence[leaf].first_share;
	while (shares[*count].class_id >= 0)
		++*count;
	return shares;
}

/* The comparison is written so that its carry flag is the step to the right. */
static inline uint32_t step(const struct tree_node *nodes, uint32_t at, const double *row)
{
	return nodes[at].left + !(nodes[at].threshold >= row[nodes[at].feature]);
}

/* Keeps the listed rows that have reached no leaf. */
static size_t keep_walking(const struct tree_node *nodes, const uint32_t *reached,
			   uint32_t *walking, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t row = walking[i];

		walking[kept] = row;
		kept += nodes[reached[row]].left + 1 != reached[row];
	}
	return kept;
}

/*
 * Moves all rows down together, so that no branch depends on the data and their chains of loads
 * overlap. Past the usual depth it moves only those that are still on their way.
 */
static void walk(const struct tree *tree, const double *rows, size_t count, uint32_t *reached)
{
	const struct tree_node *nodes = tree->node, root = *nodes;
	size_t width = tree->features;
	uint32_t walking[WALK_ROWS];

	for (size_t i = 0; i < count; i++) {
		reached[i] = step(&root, 0, rows + i * width);
		walking[i] = i;
	}
	for (unsigned int depth = 1; depth < tree->usual_depth; depth++) {
#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			reached[i] = step(nodes, reached[i], rows + i * width);
	}
	while ((count = keep_walking(nodes, reached, walking, count))) {
		for (int sweep = 0; sweep < SWEEPS; sweep++) {
#pragma GCC unroll 2
			for (size_t i = 0; i < count; i++)
				reached[walking[i]] =
					step(nodes, reached[walking[i]], rows + walking[i] * width);
		}
	}
}

void tree_find_leaves(const struct tree *tree, const double *rows, size_t count, uint32_t *leaves)
{
	for (size_t first = 0; first < count; first += WALK_ROWS)
		walk(tree, rows + first * tree->features, MIN(WALK_ROWS, count - first),
		     leaves + first);
}

void tree_add_leaf(const struct tree *tree, uint32_t leaf, float part, float *sums)
{
	float weight = tree->evidence[leaf].weight;
	struct tree_share one;
	size_t count;
	const struct tree_share *share = tree_shares(tree, leaf, &one, &count);
	const struct tree_share *end = share + count;

	for (size_t c = 0; tree->smoothing && c < tree->classes; c++) {
		bool present = share < end && (size_t)share->class_id == c;

		sums[c] += part * leaf_probability(tree, present ? share++->weight : 0, weight);
	}
	for (; share < end; share++)
		sums[share->class_id] += part * (share->weight / weight);
}

static void add_below(const struct tree *tree, uint32_t at, const double *row, float part,
		      float *sums)
{
	const struct tree_node *node;

	while (!tree_is_leaf(tree, at) && !isnan(row[tree->node[at].feature]))
		at = step(tree->node, at, row);
	if (tree_is_leaf(tree, at)) {
		tree_add_leaf(tree, at, part, sums);
		return;
	}
	node = &tree->node[at];
	for (uint32_t child = node->left; child <= node->left + 1; child++)
		add_below(tree, child, row,
			  part * (tree->evidence[child].weight / tree->evidence[at].weight), sums);
}

void tree_add_probabilities(const struct tree *tree, const double *row, float *sums)
{
	add_below(tree, 0, row, 1, sums);
}

/* A sum is the quickest way to meet a NAN, and also gives one when it overflows both ways. */
bool tree_may_miss_values(const double *values, size_t count)
{
	double sum[8] = { 0 };
	size_t i = 0;

	for (; i + ARRAY_SIZE(sum) <= count; i += ARRAY_SIZE(sum)) {
#pragma GCC unroll 8
		for (size_t lane = 0; lane < ARRAY_SIZE(sum); lane++)
			sum[lane] += values[i + lane];
	}
	for (; i < count; i++)
		sum[0] += values[i];
	return isnan(sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7]);
}
