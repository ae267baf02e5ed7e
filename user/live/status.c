#include "live/status.h"

#include <sys/param.h>

#include "base/mem.h"
#include "live/orders.h"
#include "meter/fate.h"

static json_t *count(uint64_t value)
{
	return json_integer((json_int_t)value);
}

static int add_classes(json_t *status, const struct store *store, struct maps_tally *total)
{
	json_t *classes = json_array(), *withheld = json_object();
	uint64_t flows[POLICY_OUTCOMES] = { 0 };

	json_object_set_new(status, "classes", classes);
	json_object_set_new(status, "withheld", withheld);
	for (uint32_t index = 0; index < store->classes.count * POLICY_OUTCOMES; index++) {
		struct flow_verdict verdict = { .class_id = index / POLICY_OUTCOMES,
						.outcome = index % POLICY_OUTCOMES };
		struct maps_tally tally;

		if (store_read_tally(store, verdict, &tally))
			return -1;
		if (!tally.packets && !tally.flows)
			continue;
		total->packets += tally.packets;
		total->bytes += tally.bytes;
		flows[verdict.outcome] += tally.flows;
		json_array_append_new(
			classes, json_pack("{s:s, s:s, s:o, s:o, s:o}", "class",
					   verdict.class_id ? store->classes.name[verdict.class_id]
							    : STATUS_UNDECIDED,
					   "action", orders_outcome_names[verdict.outcome], "flows",
					   count(tally.flows), "packets", count(tally.packets),
					   "bytes", count(tally.bytes)));
	}
	for (int outcome = POLICY_DOUBTFUL; outcome < POLICY_OUTCOMES; outcome++)
		json_object_set_new(withheld, orders_outcome_names[outcome], count(flows[outcome]));
	return 0;
}

static int add_counts(json_t *status, const struct store *store)
{
	struct maps_tally metered = { 0 };
	struct maps_counts counts;
	json_t *packets;

	if (store_read_counts(store, &counts) || add_classes(status, store, &metered))
		return -1;
	counts.packets[PACKET_METERED] = metered.packets;
	packets = json_object();
	for (int fate = 0; fate < PACKET_FATES; fate++)
		json_object_set_new(packets, fates[fate].name, count(counts.packets[fate]));
	json_object_set_new(status, "packets", packets);
	json_object_set_new(status, "bytes", count(metered.bytes));
	/* The CPUs' counters are read one after another, so a deletion may be seen first. */
	json_object_set_new(status, "table",
			    json_pack("{s:o, s:o, s:o, s:o, s:o}", "flows",
				      count(counts.created - MIN(counts.deleted, counts.created)),
				      "max_flows", count(store->max_flows), "created",
				      count(counts.created), "evicted", count(counts.evicted),
				      "deferred", count(counts.deferred)));
	return 0;
}

json_t *status_read(const struct remote *remote)
{
	const struct maps_state *state = remote->store->state;
	struct policy *policy = mem_alloc(1, sizeof(*policy));
	json_t *status = json_copy(remote->report);

	store_read_classes(remote->store);
	if (store_read_policy(remote->store, policy) || add_counts(status, remote->store)) {
		json_decref(status);
		status = NULL;
	} else {
		json_object_set_new(status, "daemon", json_boolean(remote->has_daemon));
		json_object_set_new(status, "tap", json_boolean(state->tap));
		json_object_set_new(status, "dry_run", json_boolean(policy->dry_run));
		json_object_set_new(status, "timeout_us", count(state->rules.timeout_us));
	}
	free(policy);
	return status;
}
