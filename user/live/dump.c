#include "live/dump.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/mem.h"
#include "live/orders.h"
#include "statistic.h"

#define BATCH 256

const char *const dump_order_names[] = { "bytes", "packets", "duration", "start", "last", NULL };

struct scan {
	const struct remote *remote;
	const struct judge *judge;
	const struct dump_query *query;
	record_handler handle;
	void *context;
	struct record record[BATCH];
	size_t count;
};

static bool passes(const struct dump_query *query, const struct record *record)
{
	const struct flow *flow = &record->flow;

	if (flow->end != FLOW_OPEN || !(flow->side[0].packets | flow->side[1].packets) ||
	    (query->protocol && query->protocol != record->key.protocol))
		return false;
	for (size_t i = 0; i < query->match_count; i++)
		if (!policy_matches(&query->matches[i], &record->key))
			return false;
	return true;
}

static int hand_on(struct scan *scan)
{
	const struct names *classes = &scan->query->classes;
	struct record_answer answers[BATCH];
	size_t kept = classes->count ? 0 : scan->count;

	if (classes->count)
		judge_run(scan->judge, scan->remote->store, scan->record, scan->count, answers);
	for (size_t i = 0; classes->count && i < scan->count; i++)
		if (answers[i].name && names_find(classes, answers[i].name) >= 0)
			scan->record[kept++] = scan->record[i];
	scan->count = 0;
	return kept ? scan->handle(scan->context, scan->record, kept) : 0;
}

static int filter(void *context, const struct record *records, size_t count)
{
	struct scan *scan = context;

	for (size_t i = 0; i < count; i++) {
		if (passes(scan->query, &records[i]))
			scan->record[scan->count++] = records[i];
		if (scan->count == BATCH && hand_on(scan))
			return -1;
	}
	return 0;
}

int dump_scan(const struct remote *remote, const struct judge *judge,
	      const struct dump_query *query, record_handler handle, void *context)
{
	struct scan *scan = mem_alloc(1, sizeof(*scan));
	int result;

	scan->remote = remote;
	scan->judge = judge;
	scan->query = query;
	scan->handle = handle;
	scan->context = context;
	result = store_scan(remote->store, filter, scan) ?: hand_on(scan);
	free(scan);
	return result;
}

struct rank {
	uint64_t score;
	size_t record;
};

/* The best flows so far. With a limit, it holds a few times that many at most. */
struct ranking {
	const struct dump_query *query;
	struct record *record;
	struct rank *rank;
	size_t count;
	size_t capacity;
	uint64_t entry_score; /* a lower one cannot be among the best */
	uint64_t seen;
};

static uint64_t score(enum dump_order order, const struct flow *flow)
{
	switch (order) {
	case DUMP_BY_BYTES:
		return flow->side[0].bytes + flow->side[1].bytes;
	case DUMP_BY_PACKETS:
		return flow->side[0].packets + flow->side[1].packets;
	case DUMP_BY_DURATION:
		return statistic_duration(flow);
	case DUMP_BY_START:
		return flow->start_us;
	default:
		return flow_last_us(flow);
	}
}

static int best_first(const void *a, const void *b)
{
	const struct rank *left = a, *right = b;

	return (left->score < right->score) - (left->score > right->score);
}

/* Records stay in their places; the ranks past the limit lend theirs to later flows. */
static void sort_and_trim(struct ranking *ranking)
{
	size_t limit = ranking->query->limit;

	if (ranking->count)
		qsort(ranking->rank, ranking->count, sizeof(*ranking->rank), best_first);
	if (limit && ranking->count >= limit) {
		ranking->count = limit;
		ranking->entry_score = ranking->rank[limit - 1].score + 1;
	}
}

static void make_room(struct ranking *ranking)
{
	size_t old = ranking->capacity;

	if (ranking->query->limit && old >= 2 * ranking->query->limit) {
		sort_and_trim(ranking);
		return;
	}
	ranking->capacity = 2 * old + BATCH;
	ranking->record = mem_resize(ranking->record, ranking->capacity, sizeof(*ranking->record));
	ranking->rank = mem_resize(ranking->rank, ranking->capacity, sizeof(*ranking->rank));
	for (size_t i = old; i < ranking->capacity; i++)
		ranking->rank[i].record = i;
}

static int rank_records(void *context, const struct record *records, size_t count)
{
	struct ranking *ranking = context;

	ranking->seen += count;
	for (size_t i = 0; i < count; i++) {
		uint64_t value = score(ranking->query->order, &records[i].flow);

		if (value < ranking->entry_score)
			continue;
		if (ranking->count == ranking->capacity)
			make_room(ranking);
		ranking->rank[ranking->count].score = value;
		ranking->record[ranking->rank[ranking->count++].record] = records[i];
	}
	return 0;
}

struct printing {
	const struct dump_query *query;
	struct rows_layout layout;
	struct rows *rows;
	uint64_t shown;
	uint64_t seen;
};

static int print_batch(const struct printing *printing, const struct remote *remote,
		       const struct judge *judge, const struct record *records, size_t count)
{
	const char *interface = json_string_value(json_object_get(remote->report, "interface"));
	struct record_answer answers[BATCH];

	judge_run(judge, remote->store, records, count, answers);
	for (size_t i = 0; i < count; i++) {
		const char *verdict[3] = { 0 };
		char segment[4];

		if (judge_has_verdict(judge, &records[i].flow)) {
			snprintf(segment, sizeof(segment), "%u", records[i].flow.verdict.segment);
			verdict[0] = answers[i].name;
			verdict[1] = segment;
			verdict[2] = orders_outcome_names[judge_outcome(judge, &records[i])];
		}
		if (rows_write(printing->rows, &records[i],
			       &(struct rows_notes){ interface, answers[i], verdict }))
			return -1;
	}
	return 0;
}

static int print_table(void *context, struct remote *remote)
{
	struct printing *printing = context;
	struct ranking ranking = { printing->query };
	struct judge *judge = remote_judge(remote);
	struct record *batch = mem_alloc(BATCH, sizeof(*batch));
	int result = judge ? dump_scan(remote, judge, printing->query, rank_records, &ranking) : -1;

	sort_and_trim(&ranking);
	if (!result && !printing->rows) {
		printing->rows = rows_open(STDOUT_FILENO, &printing->layout);
		result = printing->rows ? 0 : -1;
	}
	for (size_t first = 0; !result && first < ranking.count; first += BATCH) {
		size_t count = MIN(BATCH, ranking.count - first);

		for (size_t i = 0; i < count; i++)
			batch[i] = ranking.record[ranking.rank[first + i].record];
		result = print_batch(printing, remote, judge, batch, count);
	}
	printing->shown += ranking.count;
	printing->seen += ranking.seen;
	free(batch);
	free(ranking.rank);
	free(ranking.record);
	judge_close(judge);
	return result;
}

int dump_print(const char *interface, const struct dump_query *query,
	       const struct rows_layout *layout)
{
	static const char *const columns[] = { "verdict", "verdict_at", "action", NULL };
	struct printing printing = { query, *layout };
	int result;

	printing.layout.extra = columns;
	result = remote_each(interface, print_table, &printing);
	result |= rows_close(printing.rows);
	if (!result && printing.shown < printing.seen)
		err_note("these are %llu of %llu flows; --limit 0 shows all",
			 (unsigned long long)printing.shown, (unsigned long long)printing.seen);
	return result;
}
