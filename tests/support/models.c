#include "tests/support/models.h"

#include <sys/param.h>

#include "base/mem.h"
#include "meter/feature.h"

struct grower {
	struct rng rng;
	struct tree *tree;
	const struct names *features;
	models_threshold threshold;
};

static double packet_sized(struct rng *rng, const char *feature)
{
	const struct feature *known = feature_find(feature);
	bool has_sign = known->kind == FEATURE_SIZE || known->kind == FEATURE_BURST;

	return (double)rng_below(rng, has_sign ? 2200 : 1100) - (has_sign ? 1100 : 0);
}

static void make_leaf(struct tree *tree, uint32_t at, int32_t class_id, float weight)
{
	tree_make_leaf(tree, at, &(struct tree_share){ class_id, weight }, 1);
}

static void grow(struct grower *grower, uint32_t at, unsigned int depth, size_t leaves)
{
	size_t room = depth > 20 ? leaves : (size_t)1 << depth >> 1, fewest, most, left_leaves;
	uint16_t feature = rng_below(&grower->rng, grower->features->count);
	uint32_t left;

	if (!depth || leaves == 1) {
		make_leaf(grower->tree, at, rng_below(&grower->rng, MODELS_CLASSES),
			  1 + rng_below(&grower->rng, 50));
		return;
	}
	leaves = MIN(leaves, 2 * room);
	most = MIN(room, leaves - 1);
	fewest = leaves - most;
	left_leaves = fewest + rng_below(&grower->rng, most - fewest + 1);
	left = tree_make_split(grower->tree, at, feature,
			       grower->threshold(&grower->rng, grower->features->name[feature]));
	grow(grower, left, depth - 1, left_leaves);
	grow(grower, left + 1, depth - 1, leaves - left_leaves);
}

/* Takes the names. The stage's root is blank. */
static struct model *start_model(const char *list, struct names *classes, uint8_t at)
{
	struct names names = { 0 };
	struct model *model;

	feature_expand(list, &names);
	model = model_new(&c45_learner, &names, classes);
	model->metering.timeout_us = 60000000;
	model->stage[0] = (struct model_stage){ at, tree_new(names.count, classes->count, 1, 0) };
	model->stage_count = 1;
	model->finished = tree_new(names.count, classes->count, 1, 0);
	make_leaf(model->finished, 0, 0, 1);
	tree_finish(model->finished);
	names_free(&names);
	names_free(classes);
	return model;
}

struct model *models_random(uint64_t seed, const char *list, uint8_t at, unsigned int depth,
			    size_t leaves, models_threshold threshold)
{
	struct names classes = { 0 };
	struct model *model;
	struct grower grower;

	for (int i = 0; i < MODELS_CLASSES; i++)
		names_add(&classes, (char[]){ 'a' + i, '\0' });
	model = start_model(list, &classes, at);
	grower = (struct grower){ rng_seed(seed, 0), model->stage[0].state, &model->features,
				  threshold ?: packet_sized };
	grow(&grower, 0, depth, leaves);
	tree_finish(grower.tree);
	return model;
}

struct model *models_by_size(uint8_t at, int size, const char *low, const char *high)
{
	struct names classes = { 0 };
	struct model *model;
	struct tree *tree;
	uint32_t left;

	names_add(&classes, low);
	names_add(&classes, high);
	model = start_model("size1", &classes, at);
	tree = model->stage[0].state;
	left = tree_make_split(tree, 0, 0, size);
	make_leaf(tree, left, 0, 9);
	make_leaf(tree, left + 1, 1, 99);
	tree_finish(tree);
	return model;
}
