/*
 * Nanoseconds a decision for a model's stages in the kernel, compiled and walked from an array,
 * on the flows of captures as they stood at each stage. Flows come in random order, each REPEATS
 * times in a row.
 * Usage: tree MODEL REPEATS CAPTURE..., for a model of the `early` features
 */
#include <bpf/bpf.h>
#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/rng.h"
#include "classify/builtin.h"
#include "compile/compile.h"
#include "compile/splice.h"
#include "meter/feature.h"
#include "meter/offline.h"
#include "tools/bench/trial.h"
#include "tools/bench/walker.h"
#include "walker.skel.h"

#define FLOWS 4096 /* too many for the branch predictor to learn, in an order new each round */
#define ROUNDS 101

enum {
	NOTHING,
	WALKED,
	COMPILED,
	TRIALS
};

static struct flow *snapshots;
static size_t snapshot_count, snapshot_capacity;

static int keep_snapshots(void *context, const struct record *records, size_t count)
{
	for (const struct record *record = records; record < records + count; record++) {
		mem_reserve(snapshots, snapshot_capacity, snapshot_count + record->stage_count);
		for (size_t stage = 0; stage < record->stage_count; stage++)
			snapshots[snapshot_count++] = record->stage[stage];
	}
	return 0;
}

static void read_snapshots(const struct model *model, char **paths)
{
	uint32_t stages[FLOW_EARLY_SEGMENTS];
	struct offline_settings settings = { .stages = stages, .stage_count = model->stage_count };
	struct capture_list captures = { 0 };
	struct offline_totals totals;

	for (size_t i = 0; i < model->stage_count; i++)
		stages[i] = model->stage[i].at;
	for (; *paths; paths++)
		trial_need(!capture_list_add(&captures, *paths));
	offline_meter(&captures, &settings, &(struct offline_consumer){ keep_snapshots }, &totals);
	trial_need(snapshot_count);
}

static void store_nodes(const struct model *model, int map_fd)
{
	uint32_t base = FLOW_EARLY_SEGMENTS;
	struct names known = { 0 };

	feature_expand("early", &known);
	for (size_t stage = 0; stage < model->stage_count; stage++) {
		const struct tree *tree = model_tree(model, stage);

		for (uint32_t at = 0; at < tree->count; at++) {
			const struct tree_node *from = &tree->node[at];
			struct walker_node node = { .answer =
							    from->waits ? 0 : from->class_id + 1 };
			uint32_t index = at ? base + at : model->stage[stage].at;

			if (!tree_is_leaf(tree, at))
				node = (struct walker_node){
					floor(from->threshold), base + from->left,
					base + from->left + 1,
					names_find(&known, model->features.name[from->feature])
				};
			trial_need(!bpf_map_update_elem(map_fd, &index, &node, BPF_ANY));
		}
		base += tree->count;
	}
	names_free(&known);
}

static struct walker_bpf *load(const struct model *model)
{
	struct walker_bpf *walker = mem_alloc(1, sizeof(*walker));
	struct code code;

	trial_need(!compile_models((struct compile_slot[2]){ { model } }, &code) &&
		   !walker_bpf__create_skeleton(walker));
	walker->skeleton->data =
		splice_tree(walker->skeleton->data, &walker->skeleton->data_sz, &code);
	trial_need(!bpf_object__open_skeleton(walker->skeleton, NULL));
	bpf_map__set_max_entries(walker->maps.flows, FLOWS);
	trial_need(!walker_bpf__load(walker));
	store_nodes(model, bpf_map__fd(walker->maps.nodes));
	return walker;
}

static double run(const struct walker_bpf *walker, const struct bpf_program *program)
{
	LIBBPF_OPTS(bpf_test_run_opts, options);
	uint64_t start_us = clock_us(CLOCK_MONOTONIC);

	walker->bss->sum_of_answers = 0;
	trial_need(!bpf_prog_test_run_opts(bpf_program__fd(program), &options));
	return (clock_us(CLOCK_MONOTONIC) - start_us) * 1000.0 / FLOWS;
}

int main(int argc, char **argv)
{
	static const char *const names[TRIALS] = { "nothing", "walked", "compiled" };
	struct model *model = argc > 3 ? builtin_load(argv[1]) : NULL;
	uint32_t repeats = model ? strtoul(argv[2], NULL, 10) : 0, pick = 0;
	struct rng rng = rng_seed(1, 0);
	double ns[TRIALS][ROUNDS];
	struct walker_bpf *walker;

	trial_need(model && repeats);
	read_snapshots(model, argv + 3);
	walker = load(model);
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t walked;

		for (uint32_t i = 0; i < FLOWS; i++) {
			pick = i % repeats ? pick : rng_below(&rng, snapshot_count);
			bpf_map_update_elem(bpf_map__fd(walker->maps.flows), &i, &snapshots[pick],
					    BPF_ANY);
		}
		run(walker, walker->progs.nothing);
		ns[WALKED][round] = run(walker, walker->progs.walked);
		walked = walker->bss->sum_of_answers;
		ns[COMPILED][round] = run(walker, walker->progs.compiled);
		trial_need(walked == walker->bss->sum_of_answers);
		ns[NOTHING][round] = run(walker, walker->progs.nothing);
	}
	trial_print_medians(names, TRIALS, ns[0], ROUNDS);
	return 0;
}
