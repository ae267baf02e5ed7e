#include "learn/prune.h"

#include <math.h>
#include <stdlib.h>

#define MARGIN 0.1 /* errors: the simpler tree wins when it is this close */

struct pruner {
	struct draft *draft;
	double confidence;
	double z; /* the normal deviate that is exceeded with that probability */
	bool raising;
};

static double normal_deviate(double tail)
{
	double low = 0, high = 40;

	while (high - low > 1e-12) {
		double middle = (low + high) / 2;

		*(erfc(middle / M_SQRT2) / 2 > tail ? &low : &high) = middle;
	}
	return low;
}

/* The upper confidence limit on the errors of a leaf that gets `errors` of `weight` wrong. */
static double upper_limit(const struct pruner *pruner, double weight, double errors)
{
	double z = pruner->z, rate = (errors + 0.5) / weight;

	/* The binomial limit is exact for no errors. Up to one error, interpolate. */
	if (errors < 1) {
		double none = weight * (1 - pow(pruner->confidence, 1 / weight));

		return errors ? none + errors * (fmax(upper_limit(pruner, weight, 1), 1) - none)
			      : none;
	}
	if (rate >= 1)
		return weight;
	/* Wilson's interval, with a correction for continuity. */
	return (errors + 0.5 + z * z / 2 + z * sqrt(weight * rate * (1 - rate) + z * z / 4)) /
	       (1 + z * z / weight);
}

static double errors_as_leaf(const struct pruner *pruner, struct cases cases)
{
	const struct cases_tally *tally = draft_count(pruner->draft, cases);

	return cases.count ? upper_limit(pruner, tally->weight, tally->errors) : 0;
}

/* The errors to expect of a subtree, were it given these cases. */
static double errors_below(const struct pruner *pruner, uint32_t at, struct cases cases)
{
	struct cases_split split;
	double errors = 0;

	if (draft_is_leaf(pruner->draft, at) || !cases.count)
		return errors_as_leaf(pruner, cases);
	split = draft_divide(pruner->draft, at, cases);
	for (int side = 0; side < 2; side++)
		errors +=
			errors_below(pruner, pruner->draft->node[at].child[side], split.side[side]);
	free(split.copies);
	return errors;
}

/* Returns the errors to expect of what is left, and gives the cases' weight. */
static double prune(const struct pruner *pruner, uint32_t at, struct cases cases, double *weight)
{
	struct draft_node *node = &pruner->draft->node[at];
	double as_leaf = errors_as_leaf(pruner, cases), as_tree = 0, as_raised = INFINITY;
	double side_weight[2];
	struct cases_split split;
	uint32_t heavier;

	*weight = pruner->draft->tally.weight;
	if (draft_is_leaf(pruner->draft, at))
		return as_leaf;
	split = draft_divide(pruner->draft, at, cases);
	for (int side = 0; side < 2; side++)
		as_tree += prune(pruner, node->child[side], split.side[side], &side_weight[side]);
	free(split.copies);

	heavier = node->child[side_weight[1] >= side_weight[0]];
	if (pruner->raising)
		as_raised = errors_below(pruner, heavier, cases);
	if (as_leaf <= fmin(as_tree, as_raised) + MARGIN) {
		*node = (struct draft_node){ 0 };
		return as_leaf;
	}
	if (as_raised > as_tree + MARGIN)
		return as_tree;
	*node = pruner->draft->node[heavier];
	return prune(pruner, at, cases, weight);
}

void prune_draft(struct draft *draft, struct cases cases, double confidence, bool raising)
{
	struct pruner pruner = { draft, confidence, normal_deviate(confidence), raising };
	double weight;

	draft->shuffled = true;
	prune(&pruner, 0, cases, &weight);
}
