#include "tests/support/test.h"

#include <string.h>

#include "base/mem.h"
#include "base/rng.h"
#include "meter.h"
#include "meter/feature.h"
#include "statistic.h"
#include "tests/support/frames.h"

#define SECOND 1000000ULL
#define SYN_ACK (TCP_SYN | TCP_ACK)
#define FIN_ACK (TCP_FIN | TCP_ACK)

#define METER(...)                                          \
	frames_meter((struct frames_spec[]){ __VA_ARGS__ }, \
		     ARRAY_SIZE(((struct frames_spec[]){ __VA_ARGS__ })))

/* `expected` is "name=value name=value". */
static void assert_features(const struct record *record, const char *expected)
{
	char *copy = mem_string(expected), *rest = copy;

	for (char *value; (value = strsep(&rest, " "));) {
		const char *name = strsep(&value, "=");

		if (frames_feature(record, name) != strtoll(value, NULL, 10))
			fail_msg("%s is %lld, not %s", name,
				 (long long)frames_feature(record, name), value);
	}
	free(copy);
}

static void assert_one_flow(struct frames_flows flows, const char *expected)
{
	assert_int_equal(flows.count, 1);
	assert_features(flows.record, expected);
	frames_free(&flows);
}

static void features_equal_netmates(void **state)
{
	assert_one_flow(
		METER({ 0, .flags = TCP_ACK, .payload = 20 },
		      { 10000, .back = true, .flags = TCP_ACK, .payload = 20 },
		      { 10100, .flags = TCP_ACK }, { 10200, .flags = TCP_ACK, .payload = 100 },
		      { 20300, .back = true, .flags = TCP_ACK, .payload = 1000 },
		      { 20400, .flags = FIN_ACK }, { 30500, .back = true, .flags = FIN_ACK },
		      { 30600, .flags = TCP_ACK }),
		"protocol=6 fpackets=5 fbytes=320 bpackets=3 bbytes=1140 duration=30600 "
		"minfpktl=40 meanfpktl=64 maxfpktl=140 stdfpktl=43 "
		"minbpktl=40 meanbpktl=380 maxbpktl=1040 stdbpktl=571 "
		"minfiat=100 meanfiat=7650 maxfiat=10200 stdfiat=5033 "
		"minbiat=10200 meanbiat=10250 maxbiat=10300 stdbiat=70");
}

static void a_step_back_in_time_is_a_gap_of_zero(void **state)
{
	assert_one_flow(
		METER({ 1000, .udp = true }, { 1300, .udp = true }, { 1100, .udp = true },
		      { 1700, .udp = true }),
		"minfiat=0 meanfiat=300 maxfiat=600 stdfiat=300 duration=700 minbpktl=0 minbiat=0");
}

static void a_first_syn_ack_is_backward(void **state)
{
	assert_one_flow(METER({ 1, .back = true, .flags = SYN_ACK, .ack = 8 },
			      { 2, .flags = TCP_SYN, .seq = 7 }, { 3, .flags = TCP_ACK, .seq = 8 }),
			"fpackets=2 bpackets=1");
}

static void stragglers_are_late_for_ten_seconds(void **state)
{
	struct frames_flows flows =
		METER({ 1, .flags = FIN_ACK }, { 2, .back = true, .flags = FIN_ACK },
		      { 3, .back = true, .flags = FIN_ACK }, { 4, .flags = TCP_ACK },
		      { 4 + 10 * SECOND, .flags = TCP_ACK }, { 5 + 10 * SECOND, .flags = TCP_RST });

	assert_int_equal(flows.count, 2);
	assert_int_equal(flows.record[0].flow.end, FLOW_END_FIN);
	assert_features(flows.record, "fpackets=2 bpackets=2 duration=3");
	assert_int_equal(flows.record[1].flow.end, FLOW_END_RST);
	assert_int_equal(flows.totals.outcome[PACKET_LATE], 1);
	frames_free(&flows);
}

static void only_a_new_sequence_number_restarts_a_flow(void **state)
{
	struct frames_flows flows =
		METER({ 1, .flags = TCP_SYN, .seq = 5 }, { 2, .flags = TCP_SYN, .seq = 5 },
		      { 3, .back = true, .flags = SYN_ACK, .seq = 1, .ack = 6 },
		      { 4, .back = true, .flags = SYN_ACK, .seq = 2, .ack = 6 },
		      { 5, .flags = TCP_SYN, .seq = 900 }, { 6, .back = true, .flags = TCP_RST },
		      { 7, .flags = TCP_SYN, .seq = 7000 }, { 8, .back = true, .flags = TCP_SYN });

	assert_int_equal(flows.count, 3);
	assert_int_equal(flows.record[0].flow.end, FLOW_END_RESTART);
	assert_features(&flows.record[0], "fpackets=2 bpackets=2");
	assert_features(&flows.record[1], "fpackets=1 bpackets=1");
	assert_features(&flows.record[2], "fpackets=1 bpackets=1");
	frames_free(&flows);
}

static void either_side_keeps_a_flow_from_timing_out(void **state)
{
	struct frames_flows flows = METER(
		{ 0, .udp = true }, { 60 * SECOND, .udp = true, .back = true },
		{ 120 * SECOND, .udp = true }, { 180 * SECOND + 1, .udp = true, .back = true });

	assert_int_equal(flows.count, 2);
	assert_int_equal(flows.record[0].flow.end, FLOW_END_TIMEOUT);
	assert_features(&flows.record[0], "fpackets=2 maxfiat=120000000");
	assert_features(&flows.record[1], "fpackets=1 bpackets=0");
	frames_free(&flows);
}

static void a_copy_on_another_vlan_is_a_duplicate(void **state)
{
	struct frames_flows flows = METER({ 1, .vlan = { 10, 1 } }, { 2, .vlan = { 20, 1 } },
					  { 3, .back = true, .vlan = { 20, 1 } },
					  { 4, .back = true, .vlan = { 10, 1 } });

	assert_int_equal(flows.totals.outcome[PACKET_DUPLICATE], 2);
	assert_one_flow(flows, "fpackets=1 bpackets=1");
}

static void early_features_skip_what_was_sent_before(void **state)
{
	assert_one_flow(
		METER({ 1, .flags = TCP_SYN, .seq = -50U }, { 2, .seq = -49U, .payload = 100 },
		      { 3, .seq = -49U, .payload = 100 }, { 4, .seq = -49U, .payload = 130 },
		      { 5, .back = true, .seq = 1, .payload = 10 },
		      { 6, .back = true, .seq = 31, .payload = 7 },
		      { 7, .back = true, .seq = 11, .payload = 20 },
		      { 8, .back = true, .seq = 11, .payload = 20 }, { 9, .seq = 80, .payload = 1 },
		      { 10, .seq = 81, .payload = 5 }),
		"size1=100 size2=30 size3=-10 size4=-7 size5=-20 size6=5 size7=0 "
		"burst1=130 burst2=-37 burst3=5 burst4=0");
}

static void bursts_stop_at_thirty_segments(void **state)
{
	struct frames_spec specs[40];

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		specs[i] = (struct frames_spec){ i, .udp = true, .back = i >= 2, .payload = 10 };
	assert_one_flow(frames_meter(specs, ARRAY_SIZE(specs)), "burst1=20 burst2=-280 burst3=0");
}

/* The same random sends, once as aggregates and once as the segments on the wire. */
static void aggregates_count_as_their_segments(void **state)
{
	enum {
		SENDS = 12,
		MSS = 1400,
		MOST = 20000
	};

	for (uint64_t seed = 0; seed < 200; seed++) {
		struct frames_spec whole[2 + SENDS] = {
			{ 0, .flags = TCP_SYN, .mss = 1460 },
			{ 0, .back = true, .flags = SYN_ACK, .ack = 1, .mss = MSS },
		}, wire[2 + SENDS * (MOST / MSS + 1)] = { whole[0], whole[1] };
		struct rng rng = rng_seed(seed, 0);
		struct frames_flows split, plain;
		uint32_t next[2] = { 1, 1 };
		size_t count = 2;

		for (int i = 2; i < 2 + SENDS; i++) {
			bool back = rng_below(&rng, 2);
			uint32_t size = rng_below(&rng, 2) ? 1 + rng_below(&rng, MSS)
							   : 1500 + rng_below(&rng, MOST - 1500);
			uint32_t seq = next[back] +
				       (rng_below(&rng, 3) ? 0 : rng_below(&rng, 9000) - 6000);

			whole[i] = (struct frames_spec){ i * i, .back = back, .seq = seq,
							 .payload = size };
			next[back] = seq + size;
			for (uint32_t sent = 0; sent < size; sent += MSS, count++) {
				wire[count] = whole[i];
				wire[count].seq += sent;
				wire[count].payload = size - sent < MSS ? size - sent : MSS;
			}
		}
		split = frames_meter(whole, ARRAY_SIZE(whole));
		plain = frames_meter(wire, count);
		for (size_t f = 0; f < feature_count; f++)
			assert_int_equal(feature_value(&features[f], &split.record->flow),
					 feature_value(&features[f], &plain.record->flow));
		frames_free(&split);
		frames_free(&plain);
	}
}

static void without_a_handshake_segments_fit_ethernet_and_udp_stays_whole(void **state)
{
	assert_one_flow(METER({ .payload = 3000 }),
			"fpackets=3 fbytes=3120 maxfpktl=1500 minfpktl=120");
	assert_one_flow(METER({ .ipv6 = true, .payload = 2880 }), "fpackets=2 minfpktl=1500");
	assert_one_flow(METER({ .udp = true, .payload = 3000 }), "fpackets=1 fbytes=3028");
}

/* The expected values are from Python's exact fractions. */
static void a_month_of_gaps_loses_no_precision(void **state)
{
	struct record record = { .flow.side[0] = { .packets = 1 } };
	uint64_t now_us = 0;

	for (int i = 0; i < 4320; i++)
		meter_count(&record.flow, 0, 40, now_us += 600 * SECOND + i % 3 * 10);
	assert_features(&record, "meanfiat=600000010 stdfiat=8");
	meter_count(&record.flow, 0, 40, now_us + 30 * 86400 * SECOND);
	assert_features(&record, "meanfiat=1199722296 stdfiat=39422332924 maxfiat=2592000000000");
}

static void a_terabyte_loses_no_precision(void **state)
{
	struct record record = { 0 };

	meter_note_len(record.flow.side, 12000000000, 41);
	meter_note_len(record.flow.side, 12000000000, 45);
	assert_features(&record,
			"fpackets=24000000000 fbytes=1032000000000 meanfpktl=43 stdfpktl=2");
	meter_note_len(record.flow.side, 2, 43);
	assert_features(&record, "stdfpktl=1");
}

static void wide_arithmetic_equals_the_compilers(void **state)
{
	struct rng rng = rng_seed(1, 0);

	for (int i = 0; i < 20000; i++) {
		uint64_t a = rng_next(&rng) >> (3 + i % 61), b = rng_next(&rng) >> (3 + i % 59) | 1;
		unsigned __int128 product = (unsigned __int128)a * b, root;
		struct wide wide = wide_multiply(a, b), quotient = wide_divide(wide, b / 3 + 1);

		assert_true(((unsigned __int128)wide.high << 64 | wide.low) == product);
		assert_true(((unsigned __int128)quotient.high << 64 | quotient.low) ==
			    product / (b / 3 + 1));
		root = wide_root(wide);
		assert_true(root * root <= product && (root + 1) * (root + 1) > product);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(features_equal_netmates),
		cmocka_unit_test(a_step_back_in_time_is_a_gap_of_zero),
		cmocka_unit_test(a_first_syn_ack_is_backward),
		cmocka_unit_test(stragglers_are_late_for_ten_seconds),
		cmocka_unit_test(only_a_new_sequence_number_restarts_a_flow),
		cmocka_unit_test(either_side_keeps_a_flow_from_timing_out),
		cmocka_unit_test(a_copy_on_another_vlan_is_a_duplicate),
		cmocka_unit_test(early_features_skip_what_was_sent_before),
		cmocka_unit_test(bursts_stop_at_thirty_segments),
		cmocka_unit_test(aggregates_count_as_their_segments),
		cmocka_unit_test(without_a_handshake_segments_fit_ethernet_and_udp_stays_whole),
		cmocka_unit_test(a_month_of_gaps_loses_no_precision),
		cmocka_unit_test(a_terabyte_loses_no_precision),
		cmocka_unit_test(wide_arithmetic_equals_the_compilers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
