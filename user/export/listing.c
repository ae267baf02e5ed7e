#include "export/listing.h"

struct outputs {
	const struct listing_annotator *annotator;
	struct rows *rows;
	struct ipfix *ipfix;
};

static int write_records(void *context, const struct record *records, size_t count)
{
	const struct outputs *outputs = context;
	const struct listing_annotator *annotator = outputs->annotator;
	struct rows_notes notes = { 0 };

	if (annotator->prepare)
		annotator->prepare(annotator->context, records, count);
	for (size_t i = 0; i < count; i++) {
		if (annotator->annotate)
			annotator->annotate(annotator->context, &records[i], i, &notes);
		if (outputs->ipfix)
			ipfix_write(outputs->ipfix, &records[i], notes.answer.name, 0);
		if (records[i].flow.end != FLOW_OPEN &&
		    rows_write(outputs->rows, &records[i], &notes))
			return -1;
	}
	return 0;
}

static int flush_records(void *context)
{
	const struct outputs *outputs = context;

	if (outputs->ipfix)
		ipfix_flush(outputs->ipfix);
	return rows_flush(outputs->rows);
}

int listing_write(const struct listing *listing)
{
	struct outputs outputs = { &listing->annotator, rows_open(listing->fd, &listing->layout) };
	const struct offline_consumer consumer = { write_records, flush_records, &outputs };
	struct offline_settings meter = listing->meter;
	struct offline_totals totals = { 0 };
	int result = 0;

	if (!outputs.rows)
		return -1;
	if (listing->ipfix.collector) {
		meter.active_us = listing->ipfix.active_us;
		outputs.ipfix = ipfix_open(listing->ipfix.collector, false);
		result = outputs.ipfix ? 0 : -1;
	}
	result = result ?: offline_meter(listing->captures, &meter, &consumer, &totals);
	if (result)
		rows_abandon(outputs.rows);
	if (ipfix_close(outputs.ipfix))
		result = -1;
	if (rows_close(outputs.rows))
		return -1;
	/* The failure of a lone capture is the whole story. */
	if (!result || (totals.damaged && totals.captures > 1))
		offline_print_totals(&totals);
	return result;
}
