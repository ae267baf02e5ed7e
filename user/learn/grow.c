#include "learn/grow.h"

#include <math.h>
#include <omp.h>

#include "base/mem.h"
#include "base/progress.h"
#include "learn/cut.h"
#include "learn/prune.h"

#define PARALLEL_VALUES 100000 /* a node with fewer does not repay waking threads */
#define NO_GAIN 1e-6	       /* bits a case */
#define SLACK 1e-3	       /* C4.5's, in comparing gains with their mean and errors */
#define NO_FEATURE (-1)

struct grower {
	const struct grow_settings *settings;
	struct draft *draft;
	struct cut_node node;
	struct cut *cut; /* for each feature */
	uint32_t *order; /* of the features; a random tree shuffles it as it draws */
	uint64_t **room; /* for each thread's cut_find(), from its first use */
	size_t cases;
	double settled; /* the weight that has reached leaves */
	double weight;
};

static void find_cut(struct grower *grower, size_t feature, int thread)
{
	if (!grower->room[thread])
		grower->room[thread] = mem_resize(NULL, 2 * grower->cases, sizeof(uint64_t));
	grower->cut[feature] = cut_find(&grower->node, feature, grower->room[thread]);
}

static void find_every_cut(struct grower *grower)
{
	size_t features = grower->node.ranks->features;

	if (grower->node.cases.count * features < PARALLEL_VALUES) {
		for (size_t feature = 0; feature < features; feature++)
			find_cut(grower, feature, 0);
		return;
	}
#pragma omp parallel for schedule(dynamic)
	for (size_t feature = 0; feature < features; feature++)
		find_cut(grower, feature, omp_get_thread_num());
}

/*
 * The best gain ratio among the features of at least average gain. Each gain first pays for the
 * choice of its threshold (Quinlan, 1996).
 */
static int choose_by_gain_ratio(struct grower *grower)
{
	size_t features = grower->node.ranks->features, useful = 0;
	double gains = 0, best_ratio = 0;
	int best = NO_FEATURE;

	find_every_cut(grower);
	for (struct cut *cut = grower->cut; cut < grower->cut + features; cut++) {
		if (cut->candidates)
			cut->gain -= log2(cut->candidates) / grower->node.tally->weight;
		if (cut->gain > NO_GAIN) {
			gains += cut->gain;
			useful++;
		}
	}
	for (size_t feature = 0; feature < features; feature++) {
		const struct cut *cut = &grower->cut[feature];

		if (cut->gain > NO_GAIN && cut->gain >= gains / useful - SLACK &&
		    cut->gain / cut->split_info > best_ratio + NO_GAIN) {
			best_ratio = cut->gain / cut->split_info;
			best = feature;
		}
	}
	return best;
}

/* The best gain among a few random features, or among more if none of those gains anything. */
static int choose_at_random(struct grower *grower)
{
	size_t features = grower->node.ranks->features;
	double best_gain = NO_GAIN;
	int best = NO_FEATURE;

	for (size_t i = 0; i < features && (i < grower->settings->draws || best == NO_FEATURE);
	     i++) {
		size_t pick = i + rng_below(grower->settings->rng, features - i);
		uint32_t feature = grower->order[pick];

		grower->order[pick] = grower->order[i];
		grower->order[i] = feature;
		find_cut(grower, feature, 0);
		if (grower->cut[feature].gain > best_gain) {
			best_gain = grower->cut[feature].gain;
			best = feature;
		}
	}
	return best;
}

/*
 * The threshold lies midway between the node's two values. C4.5 lowers it to a value of the
 * training set. Between whole numbers it is whole either way.
 */
static struct draft_node make_test(const struct grower *grower, int feature)
{
	const double *value = grower->node.ranks->column[feature].value;
	uint32_t low = grower->cut[feature].below, high = grower->cut[feature].above;
	double middle = value[low] / 2 + value[high] / 2;

	if (middle < value[low] || middle >= value[high])
		middle = value[low];
	if (value[low] == floor(value[low]) && value[high] == floor(value[high]))
		middle = floor(middle);
	while (high - low > 1) {
		uint32_t between = low + (high - low) / 2;

		*(value[between] <= middle ? &low : &high) = between;
	}
	return (struct draft_node){ .feature = feature,
				    .rank = low,
				    .threshold = grower->node.c45 ? value[low] : middle };
}

static int choose_feature(struct grower *grower, struct cases cases, unsigned int depth)
{
	const struct grow_settings *settings = grower->settings;
	const struct cases_tally *tally = grower->node.tally;

	if (tally->present < 2 || tally->weight < 2 * settings->min_leaf - NO_GAIN ||
	    depth >= (settings->max_depth ?: TREE_MAX_DEPTH))
		return NO_FEATURE;
	grower->node.cases = cases;
	cut_prepare(&grower->node);
	return grower->node.c45 ? choose_by_gain_ratio(grower) : choose_at_random(grower);
}

/* Grows the leaf `at` into a subtree, and returns the weight that this gets wrong. */
static double grow(struct grower *grower, uint32_t at, struct cases cases, unsigned int depth)
{
	struct draft *draft = grower->draft;
	double as_leaf = draft_count(draft, cases)->errors, as_tree = 0;
	int feature = choose_feature(grower, cases, depth);
	struct cases_split split;

	if (feature == NO_FEATURE) {
		grower->settled += draft->tally.weight;
		if (grower->node.c45 && !omp_get_level())
			progress_show("growing a tree", grower->settled, grower->weight);
		return as_leaf;
	}
	draft->node[at] = make_test(grower, feature);
	split = draft_divide(draft, at, cases);
	for (int side = 0; side < 2; side++) {
		uint32_t child = draft_add_leaf(draft);

		draft->node[at].child[side] = child;
		as_tree += grow(grower, child, split.side[side], depth + 1);
	}
	free(split.copies);
	if (!grower->node.c45 || as_tree < as_leaf - SLACK)
		return as_tree;
	draft->node[at] = (struct draft_node){ 0 };
	return as_leaf;
}

static void grow_draft(struct draft *draft, struct cases cases,
		       const struct grow_settings *settings)
{
	const struct ranks *ranks = draft->ranks;
	int threads = omp_get_max_threads();
	struct grower grower = {
		.settings = settings,
		.draft = draft,
		.node = { .ranks = ranks,
			  .tally = &draft->tally,
			  .min_leaf = settings->min_leaf,
			  .c45 = !settings->rng,
			  .payload = mem_resize(NULL, cases.count, sizeof(uint32_t)) },
		.cut = mem_alloc(ranks->features, sizeof(*grower.cut)),
		.order = mem_alloc(ranks->features, sizeof(*grower.order)),
		.room = mem_alloc(threads, sizeof(*grower.room)),
		.cases = cases.count,
		.weight = draft_count(draft, cases)->weight,
	};

	for (size_t feature = 0; feature < ranks->features; feature++)
		grower.order[feature] = feature;
	grow(&grower, draft_add_leaf(draft), cases, 0);

	for (int thread = 0; thread < threads; thread++)
		free(grower.room[thread]);
	free(grower.room);
	free(grower.order);
	free(grower.cut);
	free(grower.node.payload);
}

struct tree *grow_tree(const struct ranks *ranks, struct cases cases,
		       const struct grow_settings *settings)
{
	struct draft *draft = draft_new(ranks, cases.count);
	struct tree *tree;

	/* With no pruning to end it, splitting parts of rows would multiply a random tree's size.
	 */
	draft->rng = settings->rng;
	grow_draft(draft, cases, settings);
	if (settings->confidence)
		prune_draft(draft, cases, settings->confidence, settings->raising);
	tree = draft_to_tree(draft, cases, settings->smoothing);
	draft_free(draft);
	return tree;
}
