/* Joins the reader, the tracker and the consumer, each on a thread of its own if there are enough.
 */
#include "meter/offline.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/mem.h"
#include "base/progress.h"
#include "lifecycle.h"
#include "meter/reader.h"
#include "meter/tracker.h"

struct run {
	const struct capture_list *captures;
	struct offline_settings settings;
	const struct offline_consumer *consumer;
	struct offline_totals *totals;
	struct tracker *tracker;
	struct reader_result read;
	char *failure; /* the consumer's, kept from the reader's thread */
	bool misuse;
};

static void read_packets(void *context, struct relay *packets)
{
	struct run *run = context;

	reader_run(run->captures, &run->settings, packets, &run->read);
}

static int track_packets(void *context, void *batch)
{
	const struct run *run = context;

	return tracker_take(run->tracker, batch);
}

static void make_records(void *context, struct relay *records)
{
	struct run *run = context;
	struct relay_ends packets = { read_packets, track_packets, NULL, run,
				      sizeof(struct packet_batch) };

	run->tracker = tracker_new(&run->settings, records, run->totals);
	relay_run(&packets, run->settings.threads >= 2);
	tracker_free(run->tracker);
}

static void release_records(void *records)
{
	struct record_batch *batch = records;

	for (size_t i = 0; i < batch->count; i++)
		free((void *)batch->record[i].stage);
	batch->count = 0;
}

static int consume_records(void *context, void *records)
{
	struct run *run = context;
	const struct offline_consumer *consumer = run->consumer;
	struct record_batch *batch = records;
	int result =
		batch->count ? consumer->handle(consumer->context, batch->record, batch->count) : 0;

	if (!result && batch->idle && consumer->idle)
		result = consumer->idle(consumer->context);
	if (result) {
		run->failure = mem_string(err_text());
		run->misuse = err_is_misuse();
	}
	release_records(batch);
	return result;
}

static void add_reader_totals(struct offline_totals *totals, const struct offline_totals *read)
{
	totals->captures = read->captures;
	totals->damaged = read->damaged;
	for (size_t fate = 0; fate < FATE_COUNT; fate++) {
		totals->outcome[fate] += read->outcome[fate];
		totals->packets += totals->outcome[fate];
	}
}

int offline_meter(const struct capture_list *captures, const struct offline_settings *settings,
		  const struct offline_consumer *consumer, struct offline_totals *totals)
{
	struct run run = { captures, *settings, consumer, totals };
	struct relay_ends records = { make_records, consume_records, release_records, &run,
				      sizeof(struct record_batch) };
	int result = 0;

	*totals = (struct offline_totals){ 0 };
	run.settings.timeout_us = settings->timeout_us ?: LIFECYCLE_DEFAULT_TIMEOUT_US;
	run.settings.max_flows = settings->max_flows ?: OFFLINE_DEFAULT_MAX_FLOWS;
	relay_run(&records, settings->threads >= 3);
	progress_clear();
	add_reader_totals(totals, &run.read.totals);
	if (run.failure || run.read.failure) {
		bool misuse = run.failure ? run.misuse : run.read.misuse;

		err_record(misuse ? ERR_MISUSE : ERR_FAILURE, "%s",
			   run.failure ?: run.read.failure);
		result = -1;
	}
	free(run.failure);
	free(run.read.failure);
	return result;
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

void offline_print_totals(const struct offline_totals *totals)
{
	char reasons[FATE_COUNT * 64] = "", *end = reasons;

	for (size_t fate = 0; fate < FATE_COUNT; fate++)
		if (totals->outcome[fate] || fate == PACKET_METERED)
			end += sprintf(end, "%s%" PRIu64 " %s", end > reasons ? ", " : "",
				       totals->outcome[fate], fates[fate].phrase);
	err_note("%" PRIu64 " flow%s from %" PRIu64 " packet%s in %" PRIu64 " capture%s: %s",
		 totals->flows, plural(totals->flows), totals->packets, plural(totals->packets),
		 totals->captures, plural(totals->captures), reasons);
	if (totals->evicted)
		err_note("%" PRIu64 " flow%s ended early, at the limit on open flows; "
			 "raise --max-flows or lower --timeout",
			 totals->evicted, plural(totals->evicted));
}
