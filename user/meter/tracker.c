#include "meter/tracker.h"

#include "base/mem.h"
#include "meter.h"
#include "meter/expiry.h"
#include "meter/table.h"

/* A packet's bucket is fetched twice this many packets ahead, and its flow once. */
#define LOOK_AHEAD 16
/* A full table frees this share of itself at a time. */
#define EVICTION_SHARE 256

struct tracker {
	struct table table;
	struct meter_rules rules;
	const struct offline_settings *settings;
	struct offline_totals *totals;
	uint32_t capture;

	struct flow **stages; /* by entry number; each holds entry.stages snapshots */
	size_t stage_capacity;

	struct relay *relay;
	struct record_batch *out;
	bool failed;
	struct expiry expiry;
};

static void send_records(struct tracker *tracker, bool idle)
{
	if (tracker->failed || !(tracker->out->count || idle))
		return;
	tracker->out->idle = idle;
	tracker->failed = relay_send(tracker->relay);
	tracker->out = relay_batch(tracker->relay);
}

/* The record takes over `stages`. */
static void add_record(struct tracker *tracker, const struct table_entry *entry,
		       struct flow *stages)
{
	struct record *record;

	if (tracker->out->count == BATCH_RECORDS ||
	    (tracker->out->count && tracker->out->record[0].capture != entry->capture))
		send_records(tracker, false);
	if (tracker->failed) {
		free(stages);
		return;
	}
	record = &tracker->out->record[tracker->out->count++];
	record->key = entry->key;
	record->flow = entry->flow;
	record->flow.lock = 0;
	record->stage = stages;
	record->stage_count = entry->stages;
	record->capture = entry->capture;
}

static void report(struct tracker *tracker, uint32_t number)
{
	struct table_entry *entry = table_entry(&tracker->table, number);

	add_record(tracker, entry, entry->stages ? tracker->stages[number] : NULL);
	entry->stages = 0;
	tracker->totals->flows++;
}

/* Comes before a packet is counted, so the flow's last record is never empty. */
static void report_interim(struct tracker *tracker, struct table_entry *entry, uint32_t number,
			   const struct batch_packet *item)
{
	struct flow *flow = &entry->flow;

	if (item->time_us < meter_interim_due_us(flow, tracker->settings->active_us))
		return;
	add_record(tracker, entry,
		   entry->stages ? mem_copy(tracker->stages[number], entry->stages, sizeof(*flow))
				 : NULL);
	meter_mark_exported(flow, item->time_us);
}

/* A closed flow was reported when it closed. */
static void end_flow(void *context, uint32_t number, enum flow_end end)
{
	struct tracker *tracker = context;
	struct flow *flow = &table_entry(&tracker->table, number)->flow;

	if (flow->end != FLOW_OPEN)
		return;
	flow->end = end;
	tracker->totals->evicted += end == FLOW_END_EVICTED;
	report(tracker, number);
}

static void end_all(struct tracker *tracker, uint64_t now_us)
{
	for (uint32_t number = 0; number < tracker->table.used; number++) {
		const struct table_entry *entry = table_entry(&tracker->table, number);
		uint64_t deadline_us =
			lifecycle_deadline_us(&entry->flow, tracker->rules.timeout_us);

		if (entry->activity != TABLE_FREE)
			end_flow(tracker, number,
				 now_us > deadline_us ? FLOW_END_TIMEOUT : FLOW_END_STOP);
	}
	table_clear(&tracker->table);
	expiry_clear(&tracker->expiry);
}

static void keep_stage(struct tracker *tracker, struct table_entry *entry, uint32_t number)
{
	const struct offline_settings *settings = tracker->settings;

	if (entry->stages == settings->stage_count ||
	    entry->flow.segments != settings->stages[entry->stages])
		return;
	mem_reserve(tracker->stages, tracker->stage_capacity, number + 1);
	tracker->stages[number] = mem_resize(entry->stages ? tracker->stages[number] : NULL,
					     entry->stages + 1, sizeof(struct flow));
	tracker->stages[number][entry->stages] = entry->flow;
	tracker->stages[number][entry->stages++].lock = 0;
}

static inline void admit(struct tracker *tracker, struct table_entry *entry, uint32_t number,
			 const struct batch_packet *item)
{
	struct meter_work work;

	meter_admit(&entry->flow, &item->packet, item->time_us, &tracker->rules, &work);
	do {
		if (meter_step(&entry->flow, &work) && tracker->settings->stage_count)
			keep_stage(tracker, entry, number);
	} while (!work.done);
	if (entry->flow.end != FLOW_OPEN)
		report(tracker, number);
}

static void begin(struct tracker *tracker, uint32_t number, const struct batch_packet *item)
{
	struct table_entry *entry = table_entry(&tracker->table, number);

	entry->capture = tracker->capture;
	entry->stages = 0;
	lifecycle_begin(&entry->flow, &item->packet, item->time_us);
	admit(tracker, entry, number, item);
}

static void add_flow(struct tracker *tracker, const struct batch_packet *item)
{
	uint32_t number;

	if (tracker->table.count == tracker->settings->max_flows)
		expiry_evict(&tracker->expiry, tracker->table.count / EVICTION_SHARE + 1);
	number = table_add(&tracker->table, &item->packet.key, item->hash);
	begin(tracker, number, item);
	expiry_watch(&tracker->expiry, number);
}

static inline void join_flow(struct tracker *tracker, struct table_entry *entry, uint32_t number,
			     const struct batch_packet *item)
{
	const struct packet *packet = &item->packet;
	uint64_t timeout_us = tracker->rules.timeout_us;
	struct flow *flow = &entry->flow;
	bool was_open = flow->end == FLOW_OPEN;
	enum lifecycle_role role;

	entry->activity = TABLE_TOUCHED;
	if (!tracker->settings->active_us &&
	    meter_is_routine(flow, packet, packet->side, item->time_us, timeout_us)) {
		meter_count(flow, packet->side, packet->ip_len, item->time_us);
		return;
	}
	role = lifecycle_judge(flow, packet, item->time_us, timeout_us);
	if (role == LIFECYCLE_MEMBER) {
		if (tracker->settings->active_us)
			report_interim(tracker, entry, number, item);
		admit(tracker, entry, number, item);
	} else if (role == LIFECYCLE_SUCCESSOR) {
		if (was_open)
			report(tracker, number);
		begin(tracker, number, item);
	} else {
		tracker->totals->outcome[PACKET_METERED]--;
		tracker->totals->outcome[role]++;
		return;
	}
	if (flow->end != FLOW_OPEN)
		expiry_hasten(&tracker->expiry, number);
}

static inline void prefetch_flow(const struct table *table, const struct batch_packet *item)
{
	uint32_t number = table_guess(table, item->hash);

	if (number != TABLE_NONE)
		table_prefetch(table_entry(table, number),
			       offsetof(struct table_entry, flow.exported));
}

static inline void take_packet(struct tracker *tracker, const struct batch_packet *item)
{
	uint32_t number = table_find(&tracker->table, &item->packet.key, item->hash);

	if (number == TABLE_NONE)
		add_flow(tracker, item);
	else
		join_flow(tracker, table_entry(&tracker->table, number), number, item);
}

/* With many flows the cost is cache misses, so three packets are under way at once. */
static void take_packets(struct tracker *tracker, const struct batch_packet *items, size_t count)
{
	const struct table *table = &tracker->table;

	tracker->totals->outcome[PACKET_METERED] += count;
	for (size_t i = 0; i < count + 2 * LOOK_AHEAD; i++) {
		if (i < count)
			__builtin_prefetch(&table->buckets[items[i].hash & table->mask]);
		if (i - LOOK_AHEAD < count)
			prefetch_flow(table, &items[i - LOOK_AHEAD]);
		if (i >= 2 * LOOK_AHEAD)
			take_packet(tracker, &items[i - 2 * LOOK_AHEAD]);
	}
}

int tracker_take(struct tracker *tracker, const struct packet_batch *batch)
{
	tracker->capture = batch->capture;
	take_packets(tracker, batch->item, batch->count);
	if (batch->event == BATCH_CLOCK)
		expiry_advance(&tracker->expiry, batch->earliest_us, batch->latest_us);
	if (batch->event == BATCH_END)
		end_all(tracker, batch->latest_us);
	if (batch->event == BATCH_END || batch->idle)
		send_records(tracker, batch->idle);
	return tracker->failed ? -1 : 0;
}

struct tracker *tracker_new(const struct offline_settings *settings, struct relay *records,
			    struct offline_totals *totals)
{
	struct tracker *tracker = mem_alloc(1, sizeof(*tracker));

	tracker->rules = (struct meter_rules){ .timeout_us = settings->timeout_us,
					       .split = !settings->keep_offload,
					       .assume_mtu = true };
	tracker->settings = settings;
	tracker->totals = totals;
	tracker->relay = records;
	tracker->out = relay_batch(records);
	table_init(&tracker->table, settings->max_flows);
	expiry_init(&tracker->expiry, &tracker->table, settings->timeout_us, end_flow, tracker);
	return tracker;
}

void tracker_free(struct tracker *tracker)
{
	for (uint32_t number = 0; number < tracker->table.used; number++)
		if (table_entry(&tracker->table, number)->stages)
			free(tracker->stages[number]);
	expiry_clear(&tracker->expiry);
	table_free(&tracker->table);
	free(tracker->stages);
	free(tracker);
}
