/* A tally of answers against the truth, and the measures that follow from it. Rows count once. */
#pragma once

#include "learn/model.h"

struct score_stage {
	uint64_t decided;
	uint64_t right;
};

struct score {
	size_t classes;
	/* A line for each true class, with a column for each answer and a last for MODEL_UNKNOWN.
	 */
	uint64_t *confusion;
	uint64_t rows;
	uint64_t right;
	uint64_t unknown;	/* rows answered so */
	uint64_t right_unknown; /* those of them whose class has that name */
	int32_t unknown_class;	/* the class of that name, or MODEL_UNKNOWN */
	struct score_stage stage[FLOW_EARLY_SEGMENTS + 1]; /* by model_answer.stage */

	/* Summed over folds. */
	uint32_t models;
	double train_seconds;
	double classify_seconds;
};

/* A ratio with nothing to divide by is 0. */
struct score_class {
	uint64_t rows;
	uint64_t answers;
	double precision;
	double recall;
	double f1;
};

void score_init(struct score *score, const struct names *classes);
void score_free(struct score *score);
void score_add(struct score *score, int32_t truth, const struct model_answer *answer);

/* `answer` may be MODEL_UNKNOWN. */
uint64_t score_count(const struct score *score, int32_t truth, int32_t answer);
struct score_class score_of_class(const struct score *score, int32_t class_id);
/* The plain means over the classes that have rows. */
struct score_class score_macro(const struct score *score);
/* Of all rows, so that `unknown` is wrong. */
double score_accuracy(const struct score *score);
/* The share of rows that were answered, and the accuracy among those. */
double score_coverage(const struct score *score);
double score_answered_accuracy(const struct score *score);
