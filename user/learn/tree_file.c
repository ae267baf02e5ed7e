#include "learn/tree_file.h"

#include "base/mem.h"
#include "learn/saved.h"

#define MAX_WEIGHT 1e20F /* no sum of these overflows */

/* The lists of a saved tree, and the next place in each. */
struct lists {
	int32_t *test; /* for each node: a split's feature, or minus a leaf's number of shares */
	double *threshold; /* for each split */
	int32_t *class_id; /* for each share */
	float *weight;
	int32_t *waits; /* for each leaf; optional */
	size_t nodes, splits, shares, leaves;
};

static void free_lists(struct lists *lists)
{
	free(lists->test);
	free(lists->threshold);
	free(lists->class_id);
	free(lists->weight);
	free(lists->waits);
}

static void list_node(const struct tree *tree, uint32_t at, struct lists *lists)
{
	const struct tree_node *node = &tree->node[at];
	const struct tree_share *shares;
	struct tree_share one;
	size_t count;

	if (!tree_is_leaf(tree, at)) {
		lists->test[lists->nodes++] = node->feature;
		lists->threshold[lists->splits++] = node->threshold;
		list_node(tree, node->left, lists);
		list_node(tree, node->left + 1, lists);
		return;
	}
	shares = tree_shares(tree, at, &one, &count);
	lists->test[lists->nodes++] = -(int32_t)count;
	lists->waits[lists->leaves++] = node->waits;
	for (size_t i = 0; i < count; i++) {
		lists->class_id[lists->shares] = shares[i].class_id;
		lists->weight[lists->shares++] = shares[i].weight;
	}
}

json_t *tree_file_save(const struct tree *tree)
{
	size_t shares = tree->count + tree->share_count;
	struct lists lists = {
		mem_alloc(tree->count, sizeof(*lists.test)),
		mem_alloc(tree->count, sizeof(*lists.threshold)),
		mem_alloc(shares, sizeof(*lists.class_id)),
		mem_alloc(shares, sizeof(*lists.weight)),
		mem_alloc(tree->count, sizeof(*lists.waits)),
	};
	json_t *saved = json_object();

	list_node(tree, 0, &lists);
	saved_put_int(saved, "nodes", lists.nodes);
	saved_put_real(saved, "smoothing", tree->smoothing);
	saved_put_ints(saved, "tests", lists.test, lists.nodes);
	saved_put_doubles(saved, "thresholds", lists.threshold, lists.splits);
	saved_put_ints(saved, "classes", lists.class_id, lists.shares);
	saved_put_floats(saved, "weights", lists.weight, lists.shares);
	if (tree_has_waiting_leaf(tree))
		saved_put_ints(saved, "waits", lists.waits, lists.leaves);
	free_lists(&lists);
	return saved;
}

/* Reads every list, at the length that the tests imply. Leaves the places at 0. */
static int read_lists(struct lists *lists, const json_t *saved, const struct tree *tree,
		      size_t nodes)
{
	size_t splits = 0, shares = 0;

	lists->test =
		saved_get_ints(saved, "tests", nodes, -(int32_t)tree->classes, tree->features - 1);
	if (!lists->test)
		return -1;
	for (size_t i = 0; i < nodes; i++) {
		splits += lists->test[i] >= 0;
		shares += lists->test[i] >= 0 ? 0 : -lists->test[i];
	}
	/* With one leaf more than splits, a walk in preorder cannot run past the end. */
	if (nodes != 2 * splits + 1)
		return err_set("'tests' do not form a tree");

	lists->threshold = saved_get_doubles(saved, "thresholds", splits, -DBL_MAX, DBL_MAX);
	lists->class_id = saved_get_ints(saved, "classes", shares, 0, tree->classes - 1);
	lists->weight = saved_get_floats(saved, "weights", shares, FLT_MIN, MAX_WEIGHT);
	if (!lists->threshold || !lists->class_id || !lists->weight)
		return -1;
	if (!json_object_get(saved, "waits"))
		return 0;
	lists->waits = saved_get_ints(saved, "waits", nodes - splits, 0, 1);
	return lists->waits ? 0 : -1;
}

/* `shares` has room for every class. */
static int build_leaf(struct tree *tree, uint32_t at, struct lists *lists, size_t count,
		      struct tree_share *shares)
{
	for (size_t i = 0; i < count; i++, lists->shares++) {
		shares[i] = (struct tree_share){ lists->class_id[lists->shares],
						 lists->weight[lists->shares] };
		if (i && shares[i].class_id <= shares[i - 1].class_id)
			return err_set("the 'classes' of a leaf are out of order");
	}
	tree_make_leaf(tree, at, shares, count);
	if (lists->waits)
		tree->node[at].waits = lists->waits[lists->leaves++];
	return 0;
}

static int build(struct tree *tree, struct lists *lists, size_t nodes)
{
	struct tree_share shares[DATASET_MAX_CLASSES];
	struct place {
		uint32_t at, depth;
	} blank[TREE_MAX_DEPTH + 1] = { { 0 } };
	size_t blanks = 1;

	while (blanks) {
		struct place next = blank[--blanks];
		int32_t test = lists->test[lists->nodes++];
		uint32_t left;

		if (test < 0) {
			if (build_leaf(tree, next.at, lists, -test, shares))
				return -1;
			continue;
		}
		if (next.depth == TREE_MAX_DEPTH)
			return err_set("a tree is deeper than the limit of %d", TREE_MAX_DEPTH);
		left = tree_make_split(tree, next.at, test, lists->threshold[lists->splits++]);
		blank[blanks++] = (struct place){ left + 1, next.depth + 1 };
		blank[blanks++] = (struct place){ left, next.depth + 1 };
	}
	if (lists->nodes != nodes)
		return err_set("'tests' do not form a tree");
	tree_finish(tree);
	return 0;
}

struct tree *tree_file_load(const json_t *saved, const struct learner_shape *shape)
{
	struct tree sizes = { shape->features->count, shape->classes->count }, *tree = NULL;
	struct lists lists = { 0 };
	double smoothing;
	size_t nodes;

	if (!saved_get_size(saved, "nodes", 1, INT32_MAX, &nodes) &&
	    !saved_get_real(saved, "smoothing", 0, MAX_WEIGHT, &smoothing) &&
	    !read_lists(&lists, saved, &sizes, nodes)) {
		tree = tree_new(sizes.features, sizes.classes, smoothing, nodes);
		if (build(tree, &lists, nodes)) {
			tree_free(tree);
			tree = NULL;
		}
	}
	free_lists(&lists);
	return tree;
}
