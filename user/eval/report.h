/* The results of `eval`, as tables or as JSON. */
#pragma once

#include "eval/score.h"
#include "output/sheet.h"

struct report_entry {
	const char *learner;
	struct score score;
};

/* What the entries have in common. */
struct report {
	const struct names *classes;
	const uint32_t *at; /* the stages */
	size_t stage_count;
	uint32_t folds; /* 0 for a test set */
	bool by_capture;
	bool trained; /* not a saved model, so that twins and training times are known */
	size_t twins;

	struct report_entry *entry;
	size_t count;
};

/*
 * JSON has everything, an object a learner. CSV and ARFF have a row a learner. The table has that
 * too, and with `details` each learner's stages, classes and confusions.
 */
int report_write(const struct report *report, enum sheet_format format, bool details, int fd);

json_t *report_json(const struct report *report, const struct report_entry *entry);

/* Of one model, on average. */
static inline double report_train_seconds(const struct score *score)
{
	return score->train_seconds / score->models;
}

static inline uint64_t report_rows_per_second(const struct score *score)
{
	return score->classify_seconds > 0 ? score->rows / score->classify_seconds : 0;
}
