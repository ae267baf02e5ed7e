#include "live/sinks.h"

#include <string.h>

#include "base/mem.h"
#include "export/ipfix.h"
#include "export/logfile.h"

struct log_sink {
	struct sink sink;
	struct logfile *file;
	struct rows *rows;
};

struct ipfix_sink {
	struct sink sink;
	struct ipfix *ipfix;
};

static int write_log(struct sink *sink, const struct sink_batch *batch)
{
	const struct log_sink *log = (struct log_sink *)sink;

	for (size_t i = 0; i < batch->count; i++) {
		struct rows_notes notes = { batch->interface, batch->answers[i] };

		if (batch->records[i].flow.end != FLOW_OPEN &&
		    rows_write(log->rows, &batch->records[i], &notes))
			return -1;
	}
	return 0;
}

static int flush_log(struct sink *sink)
{
	const struct log_sink *log = (struct log_sink *)sink;

	return rows_flush(log->rows) ?: logfile_check(log->file);
}

static int reopen_log(struct sink *sink)
{
	logfile_reopen(((struct log_sink *)sink)->file);
	return 0;
}

static int close_log(struct sink *sink, bool failed)
{
	struct log_sink *log = (struct log_sink *)sink;
	int result;

	if (failed && log->rows)
		rows_abandon(log->rows);
	result = rows_close(log->rows);
	result |= logfile_close(log->file);
	free(log);
	return result;
}

/* No program could read rows that follow the header of others. */
static int check_header(struct logfile *file, const struct rows_layout *layout)
{
	struct rows *none;

	if (layout->format != SHEET_CSV && layout->format != SHEET_ARFF)
		return 0;
	none = rows_open_writer(logfile_match, file, layout);
	return none ? rows_close(none) : -1;
}

struct sink *sinks_open_log(const char *path, const struct rows_layout *layout)
{
	struct logfile *file = logfile_open(path);
	struct log_sink *log;

	if (!file)
		return NULL;
	log = mem_alloc(1, sizeof(*log));
	log->sink = (struct sink){ .name = "log",
				   .outbox = logfile_outbox(file),
				   .write = write_log,
				   .flush = flush_log,
				   .reopen = path && strcmp(path, "-") != 0 ? reopen_log : NULL,
				   .close = close_log };
	log->file = file;
	if (!check_header(file, layout))
		log->rows = rows_open_writer(logfile_write, file, layout);
	if (log->rows)
		return &log->sink;
	close_log(&log->sink, true);
	return NULL;
}

static int write_ipfix(struct sink *sink, const struct sink_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		ipfix_write(((struct ipfix_sink *)sink)->ipfix, &batch->records[i],
			    batch->answers[i].name, batch->ifindex);
	return 0;
}

static int flush_ipfix(struct sink *sink)
{
	ipfix_flush(((struct ipfix_sink *)sink)->ipfix);
	return 0;
}

/* Collectors come and go in a daemon's life, so their absence does not fail it. */
static int close_ipfix(struct sink *sink, bool failed)
{
	if (ipfix_close(((struct ipfix_sink *)sink)->ipfix) && !failed)
		err_note("%s", err_text());
	free(sink);
	return 0;
}

struct sink *sinks_open_ipfix(const char *collector)
{
	struct ipfix *ipfix = ipfix_open(collector, true);
	struct ipfix_sink *sink;

	if (!ipfix)
		return NULL;
	sink = mem_alloc(1, sizeof(*sink));
	sink->sink = (struct sink){ .name = "ipfix",
				    .outbox = ipfix_outbox(ipfix),
				    .write = write_ipfix,
				    .flush = flush_ipfix,
				    .close = close_ipfix };
	sink->ipfix = ipfix;
	return &sink->sink;
}
