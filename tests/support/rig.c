#include "tests/support/rig.h"

#include <bpf/bpf.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "live/orders.h"
#include "tests/support/test.h"

static void check(int result)
{
	if (result >= 0)
		return;
	fail_msg("%s", err_text());
	abort(); /* not reached, which the analyser cannot tell */
}

void rig_require_root(void)
{
	if (!geteuid())
		return;
	if (getenv("CI"))
		fail_msg("this test needs root, and in CI none may be skipped");
	print_message("skipping: loading BPF programs needs root\n");
	skip();
}

struct rig *rig_open(const struct rig_setup *setup)
{
	struct datapath_request request = { DATAPATH_ALL & ~(1U << DATAPATH_REAP),
					    .replay_clock = !setup->real_clock,
					    .slot = { { setup->model }, { setup->model } } };
	struct rig *rig;

	rig_require_root();
	rig = mem_alloc(1, sizeof(*rig));
	rig->setup = *setup;
	rig->store = datapath_create_store(setup->max_flows ?: DATAPATH_DEFAULT_MAX_FLOWS);
	check(rig->store ? datapath_load(&rig->datapath, rig->store, &request) : -1);
	rig->store->state->rules.assume_mtu = !setup->real_clock;
	rig->harvest = harvest_open(rig->store, setup->active_us, frames_collect, &rig->flows);
	check(rig->harvest ? 0 : -1);
	if (setup->model)
		rig_order(rig, "{}");
	return rig;
}

void rig_close(struct rig *rig)
{
	harvest_close(rig->harvest);
	datapath_close(&rig->datapath);
	store_close(rig->store);
	frames_free(&rig->flows);
	free(rig);
}

void rig_order(struct rig *rig, const char *text)
{
	static struct policy policy;
	char *quoted = mem_string(text);
	json_t *orders;

	for (char *quote; (quote = strchr(quoted, '\''));)
		*quote = '"';
	orders = json_loads(quoted, 0, NULL);
	assert_non_null(orders);
	check(orders_make_policy(orders, rig->setup.model, NULL, &policy));
	check(store_switch_policy(rig->store, &policy));
	json_decref(orders);
	free(quoted);
}

int rig_feed(struct rig *rig, enum datapath_program program, const uint8_t *frame, size_t size,
	     uint64_t time_us)
{
	struct __sk_buff skb = { .mark = rig->mark, .gso_size = rig->gso_size };
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = size,
		    .data_out = rig->frame, .data_size_out = sizeof(rig->frame));

	if (program != DATAPATH_XDP) {
		run.ctx_in = run.ctx_out = &skb;
		run.ctx_size_in = run.ctx_size_out = sizeof(skb);
	}
	if (!rig->setup.real_clock)
		rig->store->state->replay_us = time_us;
	assert_int_equal(bpf_prog_test_run_opts(rig->datapath.fd[program], &run), 0);
	rig->mark = skb.mark;
	return (int)run.retval;
}

int rig_send(struct rig *rig, enum datapath_program program, const struct frames_spec *spec)
{
	static uint8_t frame[FRAMES_MAX_BYTES];

	return rig_feed(rig, program, frame, frames_build(spec, frame), spec->time_us);
}

void rig_harvest(struct rig *rig, uint64_t time_us)
{
	int more;

	rig->store->state->replay_us = time_us;
	while ((more = harvest_run(rig->harvest)) > 0)
		;
	check(more);
}

/* Empties the table too, so that the rig can be used again. */
void rig_finish(struct rig *rig)
{
	int fd = rig->store->fd[STORE_FLOWS];
	struct frames_flows left = { 0 };

	check(harvest_finish(rig->harvest));
	frames_sort(&rig->flows);
	check(store_scan(rig->store, frames_collect, &left));
	for (size_t i = 0; i < left.count; i++) {
		assert_true(left.record[i].flow.reported);
		assert_int_equal(bpf_map_delete_elem(fd, &left.record[i].key), 0);
	}
	frames_free(&left);
}

struct maps_counts rig_counts(const struct rig *rig)
{
	struct maps_counts counts;

	check(store_read_counts(rig->store, &counts));
	return counts;
}

uint64_t rig_packets(const struct rig *rig)
{
	uint64_t packets = 0;

	for (size_t i = 0; i < rig->flows.count; i++) {
		const struct flow *flow = &rig->flows.record[i].flow;

		if (flow->end != FLOW_OPEN)
			packets += flow->side[0].packets + flow->side[1].packets;
	}
	return packets;
}
