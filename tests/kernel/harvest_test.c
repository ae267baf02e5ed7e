/* The table and its harvester: races, timing and overload. */
#include "tests/support/test.h"

#include <bpf/bpf.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/rig.h"

#define SECOND 1000000ULL
#define START (1000 * SECOND)

struct sender {
	pthread_t thread;
	const struct rig *rig;
	enum datapath_program program;
	uint32_t calls;
	uint32_t repeat;
	uint32_t clients;
	atomic_bool done;
};

static void *send_all(void *context)
{
	struct sender *sender = context;
	uint8_t frame[256];

	for (uint32_t i = 0; i < sender->calls; i++) {
		struct frames_spec spec = { .client = i % sender->clients,
					    .back = sender->program == DATAPATH_EGRESS,
					    .udp = true,
					    .payload = 72 };
		LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame,
			    .data_size_in = frames_build(&spec, frame), .repeat = sender->repeat);

		bpf_prog_test_run_opts(sender->rig->datapath.fd[sender->program], &run);
	}
	sender->done = true;
	return NULL;
}

/* Both directions send at once, on threads of their own, while this one harvests. */
static void race(struct rig *rig, uint32_t calls, uint32_t repeat, uint32_t clients, int pause_us)
{
	struct sender senders[] = { { 0, rig, DATAPATH_INGRESS, calls, repeat, clients },
				    { 0, rig, DATAPATH_EGRESS, calls, repeat, clients } };

	for (int i = 0; i < 2; i++)
		pthread_create(&senders[i].thread, NULL, send_all, &senders[i]);
	while (!senders[0].done || !senders[1].done) {
		rig_harvest(rig, 0);
		usleep(pause_us);
	}
	for (int i = 0; i < 2; i++)
		pthread_join(senders[i].thread, NULL);
	rig_finish(rig);
}

static uint32_t scaled(uint32_t count)
{
	return getenv("FLOWBPF_EMULATED") ? count / 20 : count;
}

static void both_directions_at_once_lose_no_count(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ .real_clock = true });
	uint32_t repeat = scaled(200000);

	race(rig, 10, repeat, 1, 10000);
	assert_int_equal(rig->flows.count, 1);
	for (int side = 0; side < 2; side++) {
		assert_int_equal(rig->flows.record->flow.side[side].packets, 10 * repeat);
		assert_int_equal(rig->flows.record->flow.side[side].bytes, 1000 * repeat);
	}
	rig_close(rig);
}

/* In a table this small, the reaper keeps deleting entries that packets are about to take. */
static void reaping_under_traffic_counts_each_packet_once(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ .max_flows = 64, .real_clock = true });
	uint32_t calls = scaled(60000);

	rig->store->state->rules.timeout_us = 30;
	race(rig, calls, 1, 60, 0);
	assert_true(rig_counts(rig).deleted > 0);
	assert_int_equal(rig_packets(rig) + rig_counts(rig).packets[PACKET_MISSED], 2 * calls);
	rig_close(rig);
}

static void send_udp(struct rig *rig, uint64_t time_us, uint32_t client, bool back)
{
	assert_int_equal(rig_send(rig, DATAPATH_XDP,
				  &(struct frames_spec){ time_us, client, back, .udp = true }),
			 XDP_PASS);
}

static void a_silent_flow_is_reported_within_a_second_of_its_timeout(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ 0 });
	uint64_t now_us = START;

	for (; !rig->flows.count && now_us < START + 200 * SECOND; now_us += SECOND / 10) {
		if (now_us <= START + 33 * SECOND)
			send_udp(rig, now_us, 0, now_us > START);
		rig_harvest(rig, now_us);
	}
	assert_in_range(now_us, START + 93 * SECOND, START + 94 * SECOND);
	assert_int_equal(rig->flows.record->flow.end, FLOW_END_TIMEOUT);
	assert_int_equal(rig_counts(rig).deleted, 1);
	rig_close(rig);
}

static void a_closed_flow_is_reported_at_once_and_only_once(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ 0 });

	rig_send(rig, DATAPATH_XDP, &(struct frames_spec){ START, .flags = TCP_RST });
	rig_harvest(rig, START);
	assert_int_equal(rig->flows.count, 1);
	assert_int_equal(rig_counts(rig).deleted, 0);
	rig_harvest(rig, START + 11 * SECOND);
	assert_int_equal(rig->flows.count, 1);
	assert_int_equal(rig_counts(rig).deleted, 1);
	rig_close(rig);
}

static void a_full_table_passes_traffic_and_counts_it(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ .max_flows = 100 });

	for (uint32_t client = 0; client < 250; client++)
		send_udp(rig, START, client, false);
	rig_finish(rig);
	assert_int_equal(rig->flows.count, 100);
	assert_int_equal(rig_counts(rig).packets[PACKET_MISSED], 150);
	rig_close(rig);
}

static void a_flood_pushes_out_only_unanswered_flows(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ .max_flows = 1000 });

	send_udp(rig, START, 0, true);
	for (uint32_t client = 1; client <= 10000; client++) {
		if (client % 100 == 1) {
			send_udp(rig, START + client, 0, false);
			rig_harvest(rig, START + client);
		}
		send_udp(rig, START + client, client, false);
	}
	rig_finish(rig);
	assert_int_equal(rig->flows.count, 10001);
	assert_int_equal(frames_feature(rig->flows.record, "bpackets"), 100);
	assert_int_equal(rig->flows.record->flow.end, FLOW_END_STOP);
	assert_int_equal(rig_counts(rig).packets[PACKET_MISSED], 0);
	assert_in_range(rig_counts(rig).evicted, 9000, 10000);
	rig_close(rig);
}

static void half_open_connections_give_way_to_new_flows(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ .max_flows = 100 });

	for (uint32_t client = 0; client < 1000; client++) {
		rig_send(rig, DATAPATH_XDP,
			 &(struct frames_spec){ START, client, .flags = TCP_SYN });
		rig_send(rig, DATAPATH_EGRESS,
			 &(struct frames_spec){ START, client, true, .flags = TCP_SYN | TCP_ACK });
		rig_harvest(rig, START);
	}
	rig_finish(rig);
	assert_int_equal(rig_packets(rig), 2000);
	rig_close(rig);
}

static void flows_wait_in_the_table_while_the_ring_is_full(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ .max_flows = 8000 });

	for (uint32_t client = 0; client < 5000; client++)
		rig_send(rig, DATAPATH_XDP,
			 &(struct frames_spec){ START, client, .flags = TCP_RST });
	assert_true(rig_counts(rig).deferred > 0);
	rig_harvest(rig, START);
	rig_harvest(rig, START + SECOND / 2);
	assert_int_equal(rig->flows.count, 5000);
	rig_finish(rig);
	assert_int_equal(rig_packets(rig), 5000);
	rig_close(rig);
}

static void interim_records_add_up_and_leave_the_features_alone(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ .active_us = 5 * SECOND });
	uint64_t packets = 0;

	for (int i = 0; i < 100; i++) {
		send_udp(rig, START + i * SECOND / 4, 0, false);
		rig_harvest(rig, START + i * SECOND / 4);
	}
	rig_finish(rig);
	assert_int_equal(rig->flows.count, 5);
	for (size_t i = 0; i < rig->flows.count; i++) {
		const struct flow *flow = &rig->flows.record[i].flow;

		packets +=
			flow->side[flow->forward].packets - flow->exported.packets[flow->forward];
		assert_int_equal(frames_feature(&rig->flows.record[i], "minfiat"), SECOND / 4);
	}
	assert_int_equal(packets, 100);
	assert_int_equal(rig_packets(rig), 100);
	rig_close(rig);
}

static void tc_counts_an_aggregate_by_its_segment_size(void **state)
{
	struct rig *rig = rig_open(&(struct rig_setup){ 0 });

	rig->gso_size = 1200;
	rig_send(rig, DATAPATH_EGRESS,
		 &(struct frames_spec){ START, .udp = true, .payload = 3000 });
	rig_finish(rig);
	assert_int_equal(frames_feature(rig->flows.record, "fbytes"), 3000 + 3 * 28);
	assert_int_equal(frames_feature(rig->flows.record, "size3"), 600);
	rig_close(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_directions_at_once_lose_no_count),
		cmocka_unit_test(reaping_under_traffic_counts_each_packet_once),
		cmocka_unit_test(a_silent_flow_is_reported_within_a_second_of_its_timeout),
		cmocka_unit_test(a_closed_flow_is_reported_at_once_and_only_once),
		cmocka_unit_test(a_full_table_passes_traffic_and_counts_it),
		cmocka_unit_test(a_flood_pushes_out_only_unanswered_flows),
		cmocka_unit_test(half_open_connections_give_way_to_new_flows),
		cmocka_unit_test(flows_wait_in_the_table_while_the_ring_is_full),
		cmocka_unit_test(interim_records_add_up_and_leave_the_features_alone),
		cmocka_unit_test(tc_counts_an_aggregate_by_its_segment_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
