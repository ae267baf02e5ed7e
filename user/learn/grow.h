/* The one tree grower, for C4.5 and for the random trees of a forest. */
#pragma once

#include "base/rng.h"
#include "learn/cases.h"
#include "learn/tree.h"

struct grow_settings {
	double min_leaf;	/* the least weight on each side of a test */
	unsigned int max_depth; /* 0 for TREE_MAX_DEPTH */
	float smoothing;	/* see struct tree */

	/* For a random tree: the features that each node draws, and from where. */
	size_t draws;
	struct rng *rng; /* NULL for C4.5 */

	/* For C4.5: see prune.h. A confidence of 0 leaves the tree unpruned. */
	double confidence;
	bool raising;
};

/* There is a case at least. Large nodes of C4.5 use every thread. */
struct tree *grow_tree(const struct ranks *ranks, struct cases cases,
		       const struct grow_settings *settings);
