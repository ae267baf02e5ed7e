/*
 * The kernel and the capture path must give identical records, and the same classes.
 * Usage: replay_test [MODEL CAPTURE...], to compare on captures of your own.
 */
#include "tests/support/test.h"

#include <bpf/bpf.h>
#include <linux/if_ether.h>

#include "base/mem.h"
#include "capture/link.h"
#include "classify/builtin.h"
#include "meter/feature.h"
#include "tests/support/models.h"
#include "tests/support/rig.h"

#define SECOND 1000000ULL
#define PACKETS 6000
#define CLIENTS 12

static const char *model_path = BUILTIN_KERNEL;
static char **capture_paths = (char *[]){ "tests/fixtures/lab.pcap", NULL };

struct reference {
	const struct model *model;
	struct frames_flows flows;
};

/* Gives each record the verdict that the kernel should have reached. */
static int collect_with_verdicts(void *context, const struct record *records, size_t count)
{
	struct reference *reference = context;
	const struct model *model = reference->model;
	double *row = mem_alloc(model->features.count, sizeof(*row));

	for (const struct record *record = records; record < records + count; record++) {
		struct record decided = *record;

		for (size_t stage = 0;
		     stage < record->stage_count && !decided.flow.verdict.class_id; stage++) {
			struct model_answer answer;

			for (size_t f = 0; f < model->features.count; f++)
				row[f] =
					(double)feature_value(feature_find(model->features.name[f]),
							      &record->stage[stage]);
			model_ask(model, stage, row, 1, &answer);
			if (answer.stage == stage)
				decided.flow.verdict =
					(struct flow_verdict){ answer.class_id + 1,
							       .segment = model->stage[stage].at };
		}
		frames_collect(&reference->flows, &decided, 1);
	}
	free(row);
	return 0;
}

static struct frames_flows meter_offline(const char *path, const struct model *model, bool decap)
{
	struct reference reference = { model };
	struct capture_list captures = { 0 };
	uint32_t stages[FLOW_EARLY_SEGMENTS];
	struct offline_settings settings = { .decap = decap,
					     .stages = stages,
					     .stage_count = model->stage_count };

	for (size_t i = 0; i < model->stage_count; i++)
		stages[i] = model->stage[i].at;
	assert_int_equal(capture_list_add(&captures, path), 0);
	/* A cut-off capture fails, and yields the flows before the cut. */
	offline_meter(&captures, &settings,
		      &(struct offline_consumer){ collect_with_verdicts, NULL, &reference },
		      &reference.flows.totals);
	capture_list_free(&captures);
	frames_sort(&reference.flows);
	return reference.flows;
}

static void assert_same_flow(const char *path, const struct record *kernel,
			     const struct record *host)
{
	assert_memory_equal(&kernel->key, &host->key, sizeof(host->key));
	for (size_t f = 0; f < feature_count; f++)
		if (feature_value(&features[f], &kernel->flow) !=
		    feature_value(&features[f], &host->flow))
			fail_msg("%s: %s differs", path, features[f].name);
	if (kernel->flow.start_us != host->flow.start_us || kernel->flow.end != host->flow.end ||
	    kernel->flow.forward != host->flow.forward)
		fail_msg("%s: a flow's start, end or direction differs", path);
	assert_int_equal(kernel->flow.verdict.class_id, host->flow.verdict.class_id);
	assert_int_equal(kernel->flow.verdict.segment, host->flow.verdict.segment);
}

/* Returns how many flows had a verdict. */
static size_t assert_same_flows(struct rig *rig, const char *path, uint64_t end_us,
				const struct maps_counts *before)
{
	struct frames_flows host = meter_offline(path, rig->setup.model, rig->store->state->decap);
	struct maps_counts counts;
	size_t decided = 0;

	rig->store->state->replay_us = end_us + HARVEST_GRACE_US;
	rig_finish(rig);
	counts = rig_counts(rig);
	if (rig->flows.count != host.count)
		fail_msg("%s: %zu flows in the kernel, %zu from the file", path, rig->flows.count,
			 host.count);
	for (size_t i = 0; i < host.count; i++) {
		assert_same_flow(path, &rig->flows.record[i], &host.record[i]);
		decided += !!host.record[i].flow.verdict.class_id;
	}
	for (int fate = PACKET_METERED + 1; fate < PACKET_FATES; fate++)
		if (counts.packets[fate] - before->packets[fate] != host.totals.outcome[fate])
			fail_msg("%s: the counts of fate %d differ", path, fate);
	frames_free(&host);
	return decided;
}

static struct frames_spec random_packet(struct rng *rng, uint64_t time_us, uint32_t next[][2],
					uint32_t most_payload)
{
	static const uint8_t rare_flags[] = { TCP_SYN, TCP_SYN | TCP_ACK, TCP_FIN | TCP_ACK,
					      TCP_FIN | TCP_ACK, TCP_RST };
	uint32_t client = rng_below(rng, CLIENTS), *seq;
	struct frames_spec spec = {
		time_us,
		client,
		rng_below(rng, 2),
		client % 3 == 0,
		client % 2,
		rng_below(rng, 12) ? TCP_ACK : rare_flags[rng_below(rng, sizeof(rare_flags))],
		.extensions = rng_below(rng, 8) ? 0 : rng_below(rng, 4),
		.vlan = { client % 4 == 1 ? 7 + !rng_below(rng, 9) : 0, client > 6 ? 9 : 0 },
		.no_ip_length = !rng_below(rng, 50),
		.payload = rng_below(rng, 3)
				   ? rng_below(rng, rng_below(rng, 9) ? 1400 : most_payload)
				   : 0,
	};

	seq = &next[client][spec.back];
	spec.seq = *seq + (rng_below(rng, 6) ? 0 : rng_below(rng, 6000) - 4000);
	*seq = spec.seq + spec.payload;
	spec.mss = spec.flags & TCP_SYN ? 200 + rng_below(rng, 1300) : 0;
	if (!rng_below(rng, 15)) {
		spec.fragment_id = rng_below(rng, 3);
		spec.fragment_offset = rng_below(rng, 2) * 1480;
		spec.more_fragments = true;
	}
	return spec;
}

static void replay_generated(uint64_t seed, enum datapath_program program)
{
	uint64_t now_us = 1700000000 * SECOND, sent_us = 0;
	static uint8_t frame[FRAMES_MAX_BYTES];
	uint32_t next[CLIENTS][2] = { 0 };
	struct rng rng = rng_seed(seed, 1);
	struct frames_file file;
	struct model *model = models_random(seed, "all,handshake", 2 + seed, 8, 60, NULL);
	struct rig *rig = rig_open(&(struct rig_setup){ .model = model });

	frames_open(&file);
	for (int i = 0; i < PACKETS; i++) {
		struct frames_spec spec;
		size_t size;

		now_us += rng_below(&rng, rng_below(&rng, 300) ? 30000 : 90 * SECOND);
		sent_us = now_us - (rng_below(&rng, 20) ? 0 : rng_below(&rng, 15000));
		/* A test run gives TC one page, and XDP further buffers. */
		spec = random_packet(&rng, sent_us, next, program == DATAPATH_XDP ? 60000 : 3000);
		size = frames_build(&spec, frame);
		if (program == DATAPATH_XDP && !rng_below(&rng, 25))
			frame[12 + rng_below(&rng, 50)] = rng_next(&rng);
		if (program == DATAPATH_XDP && !rng_below(&rng, 50))
			size = ETH_HLEN + rng_below(&rng, size - ETH_HLEN);
		frames_write(&file, frame, size, sent_us);
		rig_feed(rig, program, frame, size, sent_us);
		if (!rng_below(&rng, 20))
			rig_harvest(rig, now_us);
	}
	assert_true(assert_same_flows(rig, file.path, sent_us, &(struct maps_counts){ 0 }) > 50);
	assert_true(rig_counts(rig).packets[PACKET_LATE] &&
		    rig_counts(rig).packets[PACKET_DUPLICATE]);
	frames_close(&file);
	rig_close(rig);
	model_free(model);
}

static void xdp_equals_the_capture_path_on_generated_packets(void **state)
{
	for (uint64_t seed = 0; seed < 3; seed++)
		replay_generated(seed, DATAPATH_XDP);
}

static void tc_equals_the_capture_path_on_generated_packets(void **state)
{
	replay_generated(3, DATAPATH_INGRESS);
	replay_generated(4, DATAPATH_EGRESS);
}

/* Returns the last packet's time, or 0 if XDP could not have met every frame of the capture. */
static uint64_t feed_capture(struct rig *rig, const char *path)
{
	struct capture_frame frame;
	struct capture capture;
	uint64_t end_us = 0;

	if (capture_open(&capture, path, NULL, NULL))
		return 0;
	while (capture_next(&capture, &frame) > 0) {
		if (frame.link_type != LINK_ETHERNET || frame.captured < ETH_HLEN ||
		    frame.captured > FRAMES_MAX_BYTES) {
			end_us = 0;
			break;
		}
		rig_feed(rig, DATAPATH_XDP, frame.data, frame.captured, end_us = frame.time_us);
	}
	capture_close(&capture);
	return end_us;
}

static void forget_fragments(const struct rig *rig)
{
	int fd = rig->store->fd[STORE_FRAGS];
	struct flow_key key;

	while (!bpf_map_get_next_key(fd, NULL, &key))
		bpf_map_delete_elem(fd, &key);
}

static void xdp_equals_the_capture_path_on_captures(void **state)
{
	struct model *model = builtin_load(model_path);
	struct rig *rig = rig_open(&(struct rig_setup){ .model = model });
	size_t captures = 0, flows = 0, decided = 0;

	for (int decap = 0; decap < 2; decap++) {
		rig->store->state->decap = decap;
		for (char **path = capture_paths; *path; path++) {
			struct maps_counts before = rig_counts(rig);
			uint64_t end_us = feed_capture(rig, *path);

			if (end_us) {
				decided += assert_same_flows(rig, *path, end_us, &before);
				captures++;
				flows += rig->flows.count;
			}
			rig_finish(rig);
			frames_free(&rig->flows);
			forget_fragments(rig);
		}
	}
	print_message("%zu Ethernet captures, without and with --decap: %zu flows, %zu verdicts\n",
		      captures / 2, flows, decided);
	assert_true(decided);
	rig_close(rig);
	model_free(model);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(xdp_equals_the_capture_path_on_generated_packets),
		cmocka_unit_test(tc_equals_the_capture_path_on_generated_packets),
		cmocka_unit_test(xdp_equals_the_capture_path_on_captures),
	};

	if (argc > 2) {
		model_path = argv[1];
		capture_paths = argv + 2;
		cmocka_set_test_filter("*_on_captures");
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
