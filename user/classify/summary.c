#include "classify/summary.h"

#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/progress.h"
#include "output/sheet.h"

#define RECENT_NAMES 61 /* a prime, since addresses are multiples of a power of two */

static size_t find_line(struct summary *summary, const char *class_name)
{
	size_t before = summary->classes.count, at = names_add(&summary->classes, class_name);

	mem_reserve(summary->line, summary->capacity, summary->classes.count);
	if (at == before)
		summary->line[at] = (struct summary_line){ 0 };
	return at;
}

void summary_add(struct summary *summary, const char *class_name, uint64_t flows, uint64_t bytes)
{
	size_t at = find_line(summary, class_name);

	summary->line[at].flows += flows;
	summary->line[at].bytes += bytes;
}

void summary_add_records(struct summary *summary, const struct record *records,
			 const struct record_answer *answers, size_t count)
{
	/* Within a batch an address stands for its name, which saves hashing the text. */
	struct {
		const char *name;
		size_t line;
	} recent[RECENT_NAMES] = { 0 };

	for (size_t i = 0; i < count; i++) {
		typeof(*recent) *known = &recent[(uintptr_t)answers[i].name % RECENT_NAMES];
		const struct flow_side *side = records[i].flow.side;

		if (!answers[i].name || records[i].flow.end == FLOW_OPEN)
			continue;
		if (known->name != answers[i].name)
			*known = (typeof(*known)){ answers[i].name,
						   find_line(summary, answers[i].name) };
		summary->line[known->line].flows++;
		summary->line[known->line].bytes += side[0].bytes + side[1].bytes;
	}
}

static int busier_first(const void *a, const void *b, void *context)
{
	const struct summary *summary = context;
	uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
	const struct summary_line *x = &summary->line[first], *y = &summary->line[second];

	if (x->bytes != y->bytes)
		return x->bytes < y->bytes ? 1 : -1;
	if (x->flows != y->flows)
		return x->flows < y->flows ? 1 : -1;
	return strcmp(summary->classes.name[first], summary->classes.name[second]);
}

void summary_print(const struct summary *summary)
{
	static const struct sheet_column columns[] = {
		{ "class", SHEET_TEXT },
		{ "flows", SHEET_NUMBER },
		{ "bytes", SHEET_BYTES },
	};
	size_t count = summary->classes.count;
	bool bytes = false;
	struct sheet *sheet;
	uint32_t *order;

	if (!count)
		return;
	order = mem_alloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++) {
		order[i] = i;
		bytes |= summary->line[i].bytes > 0;
	}
	qsort_r(order, count, sizeof(*order), busier_first, (void *)summary);
	progress_clear();
	sheet = sheet_open(STDERR_FILENO, SHEET_TABLE, columns, ARRAY_SIZE(columns) - !bytes);
	for (size_t i = 0; i < count; i++) {
		sheet_text(sheet, summary->classes.name[order[i]]);
		sheet_unsigned(sheet, summary->line[order[i]].flows);
		if (bytes)
			sheet_unsigned(sheet, summary->line[order[i]].bytes);
	}
	sheet_close(sheet);
	free(order);
}

void summary_free(struct summary *summary)
{
	names_free(&summary->classes);
	free(summary->line);
	*summary = (struct summary){ 0 };
}
