#include "learn/tree.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* Rows that walk together: their values and the walk's own state fit the first-level cache. */
#define WALK_ROWS 128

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
	tree->node[at] = (struct tree_node){ INFINITY, at, 0, heaviest.class_id, count > 1 };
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
	for (uint32_t at = tree->count; at--;) {
		const struct tree_evidence *left = &tree->evidence[tree->node[at].left];

		if (!tree_is_leaf(tree, at))
			tree->evidence[at] =
				(struct tree_evidence){ left[0].weight + left[1].weight };
	}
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

static inline uint32_t step(const struct tree_node *nodes, uint32_t at, const double *row)
{
	return nodes[at].left + (row[nodes[at].feature] > nodes[at].threshold);
}

/*
 * Each round moves every unfinished row a few levels, and keeps those that reached no leaf. No
 * branch depends on the data, and the rows' chains of loads overlap.
 */
static void walk(const struct tree *tree, const double *rows, size_t count, uint32_t *leaves)
{
	const struct tree_node *nodes = tree->node;
	size_t width = tree->features;
	uint32_t walking[WALK_ROWS];

	for (size_t i = 0; i < count; i++) {
		walking[i] = i;
		leaves[i] = 0;
	}
	while (count) {
		size_t kept = 0;

		for (size_t i = 0; i < count; i++) {
			uint32_t which = walking[i];
			const double *row = rows + which * width;
			uint32_t at = step(nodes, step(nodes, leaves[which], row), row);

			leaves[which] = at;
			walking[kept] = which;
			kept += nodes[at].left != at;
		}
		count = kept;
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

bool tree_misses_values(const double *values, size_t count)
{
	double missing = 0;

#pragma omp simd reduction(+ : missing) simdlen(8)
	for (size_t i = 0; i < count; i++)
		missing += isnan(values[i]) ? 1.0 : 0.0;
	return missing;
}
