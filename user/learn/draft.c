#include "learn/draft.h"

#include "base/mem.h"

struct draft *draft_new(const struct ranks *ranks, size_t cases)
{
	struct draft *draft = mem_alloc(1, sizeof(*draft));

	draft->ranks = ranks;
	draft->spare = mem_resize(NULL, cases, sizeof(*draft->spare));
	return draft;
}

void draft_free(struct draft *draft)
{
	free(draft->node);
	free(draft->spare);
	free(draft);
}

uint32_t draft_add_leaf(struct draft *draft)
{
	mem_reserve(draft->node, draft->capacity, draft->count + 1);
	draft->node[draft->count] = (struct draft_node){ 0 };
	return draft->count++;
}

const struct cases_tally *draft_count(struct draft *draft, struct cases cases)
{
	cases_count(cases, draft->ranks->classes, &draft->tally);
	return &draft->tally;
}

struct cases_split draft_divide(struct draft *draft, uint32_t at, struct cases cases)
{
	struct draft_node *node = &draft->node[at];
	struct cases_split split = cases_divide(cases, &draft->ranks->column[node->feature],
						node->rank, draft->rng, draft->spare);

	node->left_cases = split.side[0].count;
	draft->shuffled |= split.copies != NULL;
	return split;
}

/* In a large table, reading every case's rank once more would cost a tenth of the growing. */
static struct cases_split divide_again(struct draft *draft, uint32_t at, struct cases cases)
{
	size_t left = draft->node[at].left_cases;

	if (draft->shuffled)
		return draft_divide(draft, at, cases);
	return (struct cases_split){ { { cases.item, left },
				       { cases.item + left, cases.count - left } } };
}

/* Not inlined, to keep its array out of a deep recursion's frames. */
__attribute__((noinline)) static void copy_leaf(struct draft *draft, struct cases cases,
						struct tree *tree, uint32_t to)
{
	const struct cases_tally *tally = draft_count(draft, cases);
	struct tree_share shares[DATASET_MAX_CLASSES];

	for (size_t c = 0; c < tally->present; c++)
		shares[c] = (struct tree_share){ tally->label[c], tally->of_class[c] };
	tree_make_leaf(tree, to, shares, tally->present);
}

static void copy(struct draft *draft, uint32_t at, struct cases cases, struct tree *tree,
		 uint32_t to)
{
	const struct draft_node *node = &draft->node[at];
	struct cases_split split = { 0 };

	if (!draft_is_leaf(draft, at))
		split = divide_again(draft, at, cases);
	if (split.side[0].count && split.side[1].count) {
		uint32_t left = tree_make_split(tree, to, node->feature, node->threshold);

		copy(draft, node->child[0], split.side[0], tree, left);
		copy(draft, node->child[1], split.side[1], tree, left + 1);
	} else {
		copy_leaf(draft, cases, tree, to);
	}
	free(split.copies);
}

struct tree *draft_to_tree(struct draft *draft, struct cases cases, float smoothing)
{
	struct tree *tree =
		tree_new(draft->ranks->features, draft->ranks->classes, smoothing, draft->count);

	copy(draft, 0, cases, tree, 0);
	tree_finish(tree);
	return tree;
}
