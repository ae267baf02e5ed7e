/* Flows and bytes per class, for the end of a run. Classes go by name, so models may change. */
#pragma once

#include "base/names.h"
#include "meter/record.h"

struct summary_line {
	uint64_t flows;
	uint64_t bytes;
};

/* All zeroes is an empty summary. */
struct summary {
	struct names classes;
	struct summary_line *line; /* for each class */
	size_t capacity;
};

void summary_add(struct summary *summary, const char *class_name, uint64_t flows, uint64_t bytes);
/* Skips interim records, and those whose answer has no name. */
void summary_add_records(struct summary *summary, const struct record *records,
			 const struct record_answer *answers, size_t count);
/* A table on standard error, busiest class first; nothing if it is empty. */
void summary_print(const struct summary *summary);
void summary_free(struct summary *summary);
