/* Compiled trees, run in the kernel, against the same trees in user space. */
#include "tests/support/test.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "meter/feature.h"
#include "tests/support/models.h"
#include "tests/support/rig.h"
#include "tree_call.h"

#define AT 5
#define POOL 48
#define ALL_FEATURES "all,handshake"

/*
 * A mean or a deviation cannot be set at will, so thresholds come to the flows instead: each is
 * at, or just beside, the value that some flow of the pool has.
 */
static struct flow pool[POOL];

/* Of any magnitude up to `bits`, and often at an edge of a narrower type. */
static uint64_t any_size(struct rng *rng, int bits)
{
	int width = rng_below(rng, bits + 1);
	uint64_t value = width ? rng_next(rng) >> (64 - width) : 0;

	return rng_below(rng, 5) ? value : (1ULL << width) - rng_below(rng, 2) - (width == bits);
}

/* Sums that real packets could give: `count` samples of each of two values. */
static void fill_side(struct rng *rng, struct flow *flow, int side)
{
	struct flow_side *sent = &flow->side[side];
	uint64_t count = any_size(rng, rng_below(rng, 2) ? 3 : 34);
	int gap_bits = count > 8 ? 26 : 56;
	uint64_t gap[2] = { any_size(rng, gap_bits), any_size(rng, gap_bits) };
	unsigned __int128 squares =
		((unsigned __int128)gap[0] * gap[0] + (unsigned __int128)gap[1] * gap[1]) * count;

	if (!rng_below(rng, 10))
		return;
	sent->len_min = ~0U;
	for (int i = 0; i < 2; i++)
		meter_note_len(sent, count + i, any_size(rng, count > 8 ? 14 : 20));
	sent->gap_min_us = any_size(rng, 63);
	sent->gap_max_us = any_size(rng, 63);
	sent->gap_squares = squares;
	flow->gap_squares_high[side] = squares >> 64;
	flow->gap_origin_us[side] = any_size(rng, 52);
	flow->last_us[side] = flow->gap_origin_us[side] + (gap[0] + gap[1]) * count;
}

static void fill_pool(struct rng *rng)
{
	for (struct flow *flow = pool; flow < pool + POOL; flow++) {
		*flow = (struct flow){ .segments = AT,
				       .forward = rng_below(rng, 2),
				       .tcp = rng_next(rng),
				       .protocol = rng_below(rng, 2) ? PROTOCOL_TCP : PROTOCOL_UDP,
				       .port = { rng_next(rng), rng_next(rng) },
				       .start_us = any_size(rng, 52) };
		flow->end = rng_below(rng, 3);
		flow->short_segments = rng_below(rng, AT + 1);
		flow->word_segments = rng_below(rng, AT + 1);
		for (int side = 0; side < 2; side++) {
			fill_side(rng, flow, side);
			flow->side[side].least_size = any_size(rng, 16);
			flow->side[side].last_size = any_size(rng, 16);
		}
		for (int i = 0; i < FLOW_SIZES; i++)
			flow->size[i] = any_size(rng, 31) ^ -rng_below(rng, 2);
		for (int i = 0; i < FLOW_BURSTS; i++)
			flow->burst[i] = any_size(rng, 31) ^ -rng_below(rng, 2);
	}
}

static double near_a_flow(struct rng *rng, const char *name)
{
	static const double extremes[] = {
		-1e300,	    -0x1p63, -0x1p31 - 1, -0x1p31, -1,	   0,
		0x1p31 - 1, 0x1p31,  0x1p32,	  0x1p53,  0x1p63, 1e300
	};
	double value = (double)feature_value(feature_find(name), &pool[rng_below(rng, POOL)]);

	if (!rng_below(rng, 8))
		return extremes[rng_below(rng, ARRAY_SIZE(extremes))];
	return rng_below(rng, 4) ? value + 0.5 * ((int)rng_below(rng, 5) - 2)
				 : nextafter(value, -INFINITY);
}

static struct bpf_object *load(const struct model *model)
{
	struct bpf_object *object;
	struct code code;
	size_t size;
	void *elf;

	assert_int_equal(compile_models((struct compile_slot[2]){ { model } }, &code), 0);
	elf = compile_object(&code, &size);
	object = bpf_object__open_mem(elf, size, NULL);
	assert_non_null(object);
	assert_int_equal(bpf_object__load(object), 0);
	code_free(&code);
	free(elf);
	return object;
}

static uint32_t decide(const struct bpf_object *object, struct flow flow)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &flow, .ctx_size_in = sizeof(flow));

	assert_int_equal(bpf_prog_test_run_opts(
				 bpf_program__fd(bpf_object__next_program(object, NULL)), &run),
			 0);
	return run.retval;
}

static void assert_agrees(const struct model *model, const struct bpf_object *object,
			  const struct flow *flow)
{
	uint32_t kernel = decide(object, *flow);
	struct model_answer user;
	double row[64];

	for (size_t f = 0; f < model->features.count; f++)
		row[f] = (double)feature_value(feature_find(model->features.name[f]), flow);
	model_ask(model, 0, row, 1, &user);
	assert_int_equal(TREE_CLASS(kernel), user.class_id + 1);
	assert_true(fabsf((float)TREE_CONFIDENCE(kernel) - user.confidence * FLOW_CERTAIN) < 1);
}

/* Moves most thresholds onto, or just below, the value of a flow that reaches their node. */
static void aim_thresholds(const struct model *model, struct rng *rng, uint32_t at,
			   const struct flow **flows, size_t count)
{
	struct tree *tree = model->stage[0].state;
	struct tree_node *node = &tree->node[at];
	const struct feature *feature;
	size_t left = 0;

	if (tree_is_leaf(tree, at) || !count)
		return;
	feature = feature_find(model->features.name[node->feature]);
	if (rng_below(rng, 4))
		node->threshold = (double)(feature_value(feature, flows[rng_below(rng, count)]) -
					   (int64_t)rng_below(rng, 2));
	for (size_t i = 0; i < count; i++) {
		const struct flow *flow = flows[i];

		if ((double)feature_value(feature, flow) <= node->threshold) {
			flows[i] = flows[left];
			flows[left++] = flow;
		}
	}
	aim_thresholds(model, rng, node->left, flows, left);
	aim_thresholds(model, rng, node->left + 1, flows + left, count - left);
}

static void random_trees_agree_with_user_space(void **state)
{
	int trees = getenv("FLOWBPF_EMULATED") ? 30 : 1000;

	rig_require_root();
	for (int seed = 0; seed < trees; seed++) {
		struct rng rng = rng_seed(seed, 2);
		const struct flow *flows[POOL];
		struct bpf_object *object;
		struct model *model;

		fill_pool(&rng);
		model = models_random(
			seed, seed % 3 ? ALL_FEATURES : features[seed / 3 % feature_count].name, AT,
			1 + seed % 12, 1 + rng_below(&rng, 40), near_a_flow);
		for (int i = 0; i < POOL; i++)
			flows[i] = &pool[i];
		aim_thresholds(model, &rng, 0, flows, POOL);
		object = load(model);
		for (int i = 0; i < POOL; i++)
			assert_agrees(model, object, &pool[i]);
		pool[0].segments++;
		assert_int_equal(decide(object, pool[0]), 0);
		bpf_object__close(object);
		model_free(model);
	}
}

static void a_tree_of_depth_12_and_1000_leaves_loads_in_the_datapath(void **state)
{
	struct model *model = models_random(1, ALL_FEATURES, 1, 12, 1000, NULL);
	struct rig *rig = rig_open(&(struct rig_setup){ .model = model });

	assert_int_equal(model_tree(model, 0)->count, 1999);
	assert_int_equal(tree_depth(model_tree(model, 0)), 12);
	rig_send(rig, DATAPATH_XDP, &(struct frames_spec){ 1, .payload = 100 });
	rig_finish(rig);
	assert_int_equal(rig->flows.record->flow.verdict.segment, 1);
	rig_close(rig);
	model_free(model);
}

static void too_large_a_tree_is_refused_with_a_depth_that_loads(void **state)
{
	struct model *model = models_random(1, "early", AT, 14, 1 << 14, NULL);
	struct code code;

	assert_int_equal(compile_models((struct compile_slot[2]){ { model } }, &code), -1);
	assert_non_null(strstr(err_text(), "--max-depth 12"));
	code_free(&code);
	model_free(model);

	rig_require_root();
	model = models_random(1, "early", AT, 13, 7900, NULL);
	bpf_object__close(load(model));
	model_free(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_trees_agree_with_user_space),
		cmocka_unit_test(a_tree_of_depth_12_and_1000_leaves_loads_in_the_datapath),
		cmocka_unit_test(too_large_a_tree_is_refused_with_a_depth_that_loads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
