/* What policies do to packets, byte for byte. */
#include "tests/support/test.h"

#include <linux/pkt_cls.h>

#include "base/mem.h"
#include "tests/support/models.h"
#include "tests/support/rig.h"

#define SECOND 1000000ULL
#define SMALL 50
#define LARGE 500

static struct model *model;
static struct rig *rig;
static uint32_t last_client;
static uint64_t now_us = 1000 * SECOND;

/* The tests share one datapath, and each uses flows of its own. */
static void order(const char *orders)
{
	rig = rig ?: rig_open(&(struct rig_setup){ .model = model });
	rig_order(rig, orders);
}

static int send_packet(enum datapath_program program, struct frames_spec spec)
{
	spec.time_us = now_us;
	spec.client = last_client;
	return rig_send(rig, program, &spec);
}

static int send_xdp(struct frames_spec spec)
{
	return send_packet(DATAPATH_XDP, spec);
}

/* Takes a new flow up to its deciding packet, the second, and returns what became of that. */
static int decide(struct frames_spec spec, uint32_t size)
{
	last_client++;
	if (spec.flags)
		assert_int_equal(send_xdp(spec), XDP_PASS);
	spec.flags = TCP_ACK;
	spec.payload = size;
	spec.seq++;
	assert_int_equal(send_xdp(spec), XDP_PASS);
	spec.seq += size;
	return send_xdp(spec);
}

static int decide_tcp(uint32_t size)
{
	return decide((struct frames_spec){ .flags = TCP_SYN }, size);
}

static int send_ack(void)
{
	return send_xdp((struct frames_spec){ .flags = TCP_ACK });
}

static void a_drop_applies_from_the_deciding_packet_in_both_directions(void **state)
{
	order("{'on': ['large=drop']}");
	assert_int_equal(decide_tcp(SMALL), XDP_PASS);
	assert_int_equal(decide_tcp(LARGE), XDP_DROP);
	assert_int_equal(send_ack(), XDP_DROP);
	assert_int_equal(send_packet(DATAPATH_EGRESS, (struct frames_spec){ .back = true }),
			 TC_ACT_SHOT);
}

static void a_dscp_changes_six_bits_and_the_checksum(void **state)
{
	static uint8_t expected[FRAMES_MAX_BYTES];

	order("{'on': ['large=dscp:AF41']}");
	for (int form = 0; form < 32; form++) {
		struct frames_spec spec = { .udp = true,
					    .ipv6 = form & 1,
					    .vlan = { form & 2 },
					    .extensions = form >> 2 & 1 };

		decide(spec, LARGE);
		for (int program = DATAPATH_XDP; program <= DATAPATH_EGRESS; program++) {
			spec.client = last_client;
			spec.fragment_id = form * 2039;
			spec.traffic_class = 0x58 | form >> 3;
			send_packet(program, spec);
			spec.traffic_class = 34 << 2 | form >> 3;
			assert_memory_equal(rig->frame, expected, frames_build(&spec, expected));
		}
	}
}

static void a_mark_changes_only_the_bits_of_its_mask(void **state)
{
	order("{'on': ['large=mark:0x50/0xf0', 'large=dscp:1']}");
	decide_tcp(LARGE);
	for (int program = DATAPATH_INGRESS; program <= DATAPATH_MARK; program++) {
		rig->mark = 0xabcd;
		assert_int_equal(send_packet(program, (struct frames_spec){ 0 }), TC_ACT_UNSPEC);
		assert_int_equal(rig->mark, 0xab5d);
	}
}

static uint64_t flows_with(enum policy_outcome outcome)
{
	struct maps_tally tally;

	store_read_tally(rig->store, (struct flow_verdict){ 2, .outcome = outcome }, &tally);
	return tally.flows;
}

static void a_dry_run_counts_and_changes_nothing(void **state)
{
	uint64_t before;

	order("{'on': ['large=drop'], 'dry_run': true}");
	before = flows_with(POLICY_DROP);
	assert_int_equal(decide_tcp(LARGE), XDP_PASS);
	assert_int_equal(flows_with(POLICY_DROP), before + 1);
}

static void tcp_without_a_handshake_is_spared_unless_asked(void **state)
{
	order("{'on': ['large=drop']}");
	assert_int_equal(decide((struct frames_spec){ 0 }, LARGE), XDP_PASS);
	assert_int_equal(flows_with(POLICY_MIDSTREAM), 1);
	order("{'on': ['large=drop'], 'act_midstream': true}");
	assert_int_equal(send_ack(), XDP_DROP);
}

static void a_doubtful_verdict_is_spared(void **state)
{
	order("{'on': ['large=drop', 'small=drop'], 'min_confidence': 0.98}");
	assert_int_equal(decide_tcp(SMALL), XDP_PASS);
	assert_int_equal(decide_tcp(LARGE), XDP_DROP);
}

static void exceptions_match_either_end(void **state)
{
	static const struct {
		const char *except;
		bool ipv6;
		int verdict;
	} cases[] = {
		{ "443", false, XDP_PASS },
		{ "39990-40010", true, XDP_PASS },
		{ "22", false, XDP_DROP },
		{ "10.0.0.0/8", false, XDP_PASS },
		{ "192.0.2.0/31", false, XDP_PASS },
		{ "192.0.2.2/31", false, XDP_DROP },
		{ "192.0.2.1:443", false, XDP_PASS },
		{ "192.0.2.1:40000", false, XDP_DROP },
		{ "2001:db8::/32", true, XDP_PASS },
		{ "[2001:db8::c000:201]:443", true, XDP_PASS },
		{ "2001:db8::c000:202", true, XDP_DROP },
		{ "0.0.0.0/0", true, XDP_DROP },
	};
	char orders[100];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		snprintf(orders, sizeof(orders), "{'on': ['large=drop'], 'except': ['9', '%s']}",
			 cases[i].except);
		order(orders);
		if (decide((struct frames_spec){ .udp = true, .ipv6 = cases[i].ipv6 }, LARGE) !=
		    cases[i].verdict)
			fail_msg("--except %s", cases[i].except);
	}
}

static void idle(uint64_t seconds)
{
	while (seconds--)
		rig_harvest(rig, now_us += SECOND);
}

static void an_action_holds_through_fifteen_idle_minutes(void **state)
{
	order("{'on': ['large=drop']}");
	decide_tcp(LARGE);
	idle(900);
	assert_int_equal(send_ack(), XDP_DROP);
	/* The peer never sees a close that is dropped. */
	assert_int_equal(send_xdp((struct frames_spec){ .flags = TCP_RST }), XDP_DROP);
	idle(900);
	assert_int_equal(send_ack(), XDP_DROP);
	idle(1000);
	assert_int_equal(rig_counts(rig).deleted, rig_counts(rig).created);
	assert_int_equal(send_ack(), XDP_PASS);
}

static void a_new_connection_on_the_same_ports_is_judged_afresh(void **state)
{
	order("{'on': ['large=drop']}");
	decide_tcp(LARGE);
	last_client--;
	assert_int_equal(decide((struct frames_spec){ .flags = TCP_SYN, .seq = 77777 }, SMALL),
			 XDP_PASS);
}

static void a_later_fragment_shares_its_flows_fate(void **state)
{
	order("{'on': ['large=drop']}");
	decide((struct frames_spec){ .udp = true, .more_fragments = true }, LARGE);
	assert_int_equal(
		send_xdp((struct frames_spec){ .udp = true, .fragment_offset = 512, .payload = 8 }),
		XDP_DROP);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_drop_applies_from_the_deciding_packet_in_both_directions),
		cmocka_unit_test(a_dscp_changes_six_bits_and_the_checksum),
		cmocka_unit_test(a_mark_changes_only_the_bits_of_its_mask),
		cmocka_unit_test(a_dry_run_counts_and_changes_nothing),
		cmocka_unit_test(tcp_without_a_handshake_is_spared_unless_asked),
		cmocka_unit_test(a_doubtful_verdict_is_spared),
		cmocka_unit_test(exceptions_match_either_end),
		cmocka_unit_test(an_action_holds_through_fifteen_idle_minutes),
		cmocka_unit_test(a_new_connection_on_the_same_ports_is_judged_afresh),
		cmocka_unit_test(a_later_fragment_shares_its_flows_fate),
	};
	int failed;

	model = models_by_size(2, 100, "small", "large");
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	if (rig)
		rig_close(rig);
	model_free(model);
	return failed;
}
