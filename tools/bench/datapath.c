/*
 * Nanoseconds a packet for the shipped XDP program, metering alone and with every flow decided,
 * and for the minimal counter. They take turns, so that all see the same machine.
 * Usage: datapath FLOWS
 */
#include "live/datapath.h"
#include "counter.skel.h"
#include "tests/support/models.h"
#include "tools/bench/sender.h"

#define ROUNDS 15
#define PACKETS_A_ROUND 200000
#define DECIDING_SEGMENT 4

enum {
	NOTHING,
	COUNTER,
	METERING,
	DECIDED,
	TRIALS
};

static int load_flowbpf(uint32_t max_flows, const struct model *model, struct store **store)
{
	struct datapath_request request = { 1U << DATAPATH_XDP, .slot[1].model = model };
	static struct policy policy;
	struct datapath datapath;

	*store = datapath_create_store(max_flows);
	trial_need(*store && !datapath_load(&datapath, *store, &request));
	for (size_t id = 1; model && id <= model->classes.count; id++)
		policy.action[id].in_model = true;
	trial_need(!store_switch_policy(*store, &policy));
	(*store)->state->rules.timeout_us = 3600 * US_PER_SECOND;
	return datapath.fd[DATAPATH_XDP];
}

int main(int argc, char **argv)
{
	static const char *const names[TRIALS] = { "nothing", "counter", "metering", "decided" };
	uint32_t flows = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
	struct model *model = models_random(1, "early", DECIDING_SEGMENT, 12, 1000, NULL);
	struct counter_bpf *counter = counter_bpf__open();
	struct sender_bpf *sender = sender_bpf__open_and_load();
	double ns[TRIALS][ROUNDS];
	struct store *store[TRIALS];
	struct maps_counts counts;
	int program[TRIALS];

	trial_need(sender && counter);
	bpf_map__set_max_entries(counter->maps.counted, DATAPATH_DEFAULT_MAX_FLOWS);
	trial_need(!counter_bpf__load(counter));
	program[NOTHING] = bpf_program__fd(sender->progs.nothing);
	program[COUNTER] = bpf_program__fd(counter->progs.count);
	program[METERING] = load_flowbpf(DATAPATH_DEFAULT_MAX_FLOWS, NULL, &store[METERING]);
	program[DECIDED] = load_flowbpf(DATAPATH_DEFAULT_MAX_FLOWS, model, &store[DECIDED]);

	/* Every flow lives past its early segments first, as most packets' flows have. */
	sender->bss->flows = flows;
	for (int trial = COUNTER; trial < TRIALS; trial++) {
		sender->bss->in_a_row = trial == COUNTER ? 1 : FLOW_EARLY_SEGMENTS;
		sender_run(sender, program[trial], flows * sender->bss->in_a_row);
	}
	sender->bss->in_a_row = 0;
	for (int round = 0; round < ROUNDS; round++)
		for (int trial = 0; trial < TRIALS; trial++)
			ns[trial][round] = sender_run(sender, program[trial], PACKETS_A_ROUND);

	for (int trial = METERING; trial < TRIALS; trial++)
		trial_need(!store_read_counts(store[trial], &counts) && counts.created == flows);
	trial_print_medians(names, TRIALS, ns[0], ROUNDS);
	return 0;
}
