/* A decision tree as a flat array: how to build one, and how rows find their leaves. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "learn/learner.h"

/* Bounds every recursion. C4.5 on a million noisy rows stays under a fifth of it. */
#define TREE_MAX_DEPTH 500

/*
 * Node 0 is the root, and children follow their parent. A row goes to `left` if its feature is at
 * most `threshold`, and otherwise to `left + 1`. A leaf has a threshold of NAN and is its own right
 * child, so a walk needs no test for it.
 */
struct tree_node {
	double threshold; /* finite, except in a leaf */
	uint32_t left;
	uint16_t feature;
	uint16_t class_id : 14; /* of a leaf: its heaviest class */
	uint16_t mixed : 1;	/* of a leaf: it has other classes too */
	uint16_t waits : 1;	/* of a leaf in a stage: it leaves the flow to a later tree */
};

/* The training weight that one class has in a leaf. */
struct tree_share {
	int32_t class_id;
	float weight;
};

/* What training saw at a node. */
struct tree_evidence {
	float weight;
	float confidence;     /* of a leaf: the probability of its class */
	uint32_t first_share; /* of a mixed leaf; its shares end with a class of -1 */
};

struct tree {
	size_t features;
	size_t classes;
	float smoothing; /* the weight of imagined rows in each leaf, spread over all classes */
	unsigned int usual_depth; /* of the training rows, on average */

	size_t count;
	struct tree_node *node;
	struct tree_evidence *evidence; /* for each node */
	size_t capacity;
	struct tree_share *share;
	size_t share_count;
	size_t share_capacity;
};

static inline bool tree_is_leaf(const struct tree *tree, uint32_t at)
{
	return tree->node[at].left + 1 == at;
}

/*
 * To build a tree: start with its blank root, make each blank node a split or a leaf, and finish.
 * `expected_nodes` only saves reallocation, and may be 0.
 */
struct tree *tree_new(size_t features, size_t classes, float smoothing, size_t expected_nodes);
/* Adds two blank children, and returns the left one. */
uint32_t tree_make_split(struct tree *tree, uint32_t at, uint16_t feature, double threshold);
/* Takes one share or more, in the order of their classes, each of a weight above 0. */
void tree_make_leaf(struct tree *tree, uint32_t at, const struct tree_share *shares, size_t count);
void tree_finish(struct tree *tree);
void tree_free(struct tree *tree); /* accepts NULL */

/* The most tests on a path; 0 for a lone leaf. */
unsigned int tree_depth(const struct tree *tree);
bool tree_has_waiting_leaf(const struct tree *tree);
/* A leaf's shares. Those of a leaf that is not mixed are put in `one`. */
const struct tree_share *tree_shares(const struct tree *tree, uint32_t leaf, struct tree_share *one,
				     size_t *count);

/* The leaf that each row reaches. A missing value goes right. */
void tree_find_leaves(const struct tree *tree, const double *rows, size_t count, uint32_t *leaves);
/*
 * Adds the class probabilities of one row to `sums`. A missing value follows both branches, each
 * in proportion to its training weight.
 */
void tree_add_probabilities(const struct tree *tree, const double *row, float *sums);
/* Adds `part` of the class probabilities of one leaf. */
void tree_add_leaf(const struct tree *tree, uint32_t leaf, float part, float *sums);

/* True if any of `count` values is missing, and hardly ever otherwise. */
bool tree_may_miss_values(const double *values, size_t count);
