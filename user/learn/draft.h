/* A tree while it is grown and pruned: linked nodes that test ranks. */
#pragma once

#include "learn/cases.h"
#include "learn/tree.h"

struct draft_node {
	uint32_t child[2]; /* both 0 in a leaf */
	uint32_t feature;
	uint32_t rank; /* the highest that goes left */
	double threshold;
	size_t left_cases; /* at the latest draft_divide() */
};

/* Node 0 is the root. Nodes that pruning cuts off stay in the array. */
struct draft {
	const struct ranks *ranks;
	struct draft_node *node;
	size_t count;
	size_t capacity;
	bool shuffled;	 /* or else each node's cases still lie as draft_divide() left them */
	struct rng *rng; /* optional; for cases_divide() */
	struct tree_case *spare;  /* for cases_divide() */
	struct cases_tally tally; /* of the latest draft_count() */
};

static inline bool draft_is_leaf(const struct draft *draft, uint32_t at)
{
	return !draft->node[at].child[0];
}

/* Empty, with room to work on that many cases. */
struct draft *draft_new(const struct ranks *ranks, size_t cases);
void draft_free(struct draft *draft);
uint32_t draft_add_leaf(struct draft *draft);

const struct cases_tally *draft_count(struct draft *draft, struct cases cases);
struct cases_split draft_divide(struct draft *draft, uint32_t at, struct cases cases);

/* The finished tree, whose leaves hold what they get of `cases`. */
struct tree *draft_to_tree(struct draft *draft, struct cases cases, float smoothing);
