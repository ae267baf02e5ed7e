/*
 * Nanoseconds a packet for the shipped XDP program, metering alone and with every flow decided,
 * and for the minimal counter. They take turns, so that all see the same machine.
 * Usage: datapath FLOWS
 */
#include <bpf/bpf.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/mem.h"
#include "counter.skel.h"
#include "live/datapath.h"
#include "sender.skel.h"
#include "tests/support/models.h"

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

static struct sender_bpf *sender;

static void need(bool condition)
{
	if (!condition) {
		err_note("cannot set up the benchmark, which needs root: %s", err_text());
		exit(1);
	}
}

static double run(int program_fd, uint32_t packets)
{
	static const uint8_t frame[64];
	LIBBPF_OPTS(bpf_test_run_opts, options, .data_in = frame, .data_size_in = sizeof(frame),
		    .repeat = packets);
	uint64_t start_us;
	uint32_t slot = 0;

	need(!bpf_map_update_elem(bpf_map__fd(sender->maps.on_trial), &slot, &program_fd, BPF_ANY));
	start_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
	need(!bpf_prog_test_run_opts(bpf_program__fd(sender->progs.send), &options) &&
	     options.retval == XDP_PASS);
	return (clock_us(CLOCK_THREAD_CPUTIME_ID) - start_us) * 1000.0 / packets;
}

static int load_flowbpf(uint32_t max_flows, const struct model *model, struct store **store)
{
	struct datapath_request request = { 1U << DATAPATH_XDP, .slot[1].model = model };
	static struct policy policy;
	struct datapath datapath;

	*store = datapath_create_store(max_flows);
	need(*store && !datapath_load(&datapath, *store, &request));
	for (size_t id = 1; model && id <= model->classes.count; id++)
		policy.action[id].in_model = true;
	need(!store_switch_policy(*store, &policy));
	(*store)->state->rules.timeout_us = 3600 * US_PER_SECOND;
	return datapath.fd[DATAPATH_XDP];
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
	static const char *const names[TRIALS] = { "nothing", "counter", "metering", "decided" };
	uint32_t flows = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
	struct model *model = models_random(1, "early", DECIDING_SEGMENT, 12, 1000, NULL);
	struct counter_bpf *counter = counter_bpf__open();
	double ns[TRIALS][ROUNDS];
	struct store *store[TRIALS];
	struct maps_counts counts;
	int program[TRIALS];

	sender = sender_bpf__open_and_load();
	need(sender && counter);
	bpf_map__set_max_entries(counter->maps.counted, DATAPATH_DEFAULT_MAX_FLOWS);
	need(!counter_bpf__load(counter));
	program[NOTHING] = bpf_program__fd(sender->progs.nothing);
	program[COUNTER] = bpf_program__fd(counter->progs.count);
	program[METERING] = load_flowbpf(DATAPATH_DEFAULT_MAX_FLOWS, NULL, &store[METERING]);
	program[DECIDED] = load_flowbpf(DATAPATH_DEFAULT_MAX_FLOWS, model, &store[DECIDED]);

	/* Every flow lives past its early segments first, as most packets' flows have. */
	sender->bss->flows = flows;
	for (int trial = COUNTER; trial < TRIALS; trial++) {
		sender->bss->in_a_row = trial == COUNTER ? 1 : FLOW_EARLY_SEGMENTS;
		run(program[trial], flows * sender->bss->in_a_row);
	}
	sender->bss->in_a_row = 0;
	for (int round = 0; round < ROUNDS; round++)
		for (int trial = 0; trial < TRIALS; trial++)
			ns[trial][round] = run(program[trial], PACKETS_A_ROUND);

	for (int trial = METERING; trial < TRIALS; trial++)
		need(!store_read_counts(store[trial], &counts) && counts.created == flows);
	for (int trial = 0; trial < TRIALS; trial++) {
		qsort(ns[trial], ROUNDS, sizeof(double), by_value);
		printf("%s\"%s\": %.2f", trial ? ", " : "{", names[trial], ns[trial][ROUNDS / 2]);
	}
	puts("}");
	return 0;
}
