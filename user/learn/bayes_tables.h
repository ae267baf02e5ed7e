/*
 * The probability tables of a Bayesian classifier over discretised features. Each feature depends
 * on the class and on its parents; with no parents, that is naive Bayes. A missing value gives no
 * evidence, and a feature whose parent is missing is judged by the class alone.
 */
#pragma once

#include "learn/bayes.h"
#include "learn/discretiser.h"

/* Beside the class. With more, no table of flows has the rows to fill the cells. */
#define BAYES_MAX_PARENTS 4

/* The row of `params` for the weight that is added to every cell. */
#define BAYES_MIN_ALPHA 1e-6
#define BAYES_MAX_ALPHA 1e6
#define BAYES_ALPHA_PARAM(standard, paper)                                                \
	{                                                                                 \
		"alpha", "weight added to every count", standard, paper, BAYES_MIN_ALPHA, \
			BAYES_MAX_ALPHA                                                   \
	}

struct bayes_parents {
	size_t count;
	int32_t feature[BAYES_MAX_PARENTS]; /* each is numbered below its child */
};

/*
 * A state is one combination of the parents' bins. The last state stands for any combination, and
 * is the only one of a feature without parents.
 */
size_t bayes_parents_states(const struct bayes_parents *parents, const struct cuts *cuts);
/* The state of each row, for the caller to free. */
uint32_t *bayes_parents_of_rows(const struct bayes_parents *parents, const struct binned *binned);

struct bayes_tables;

/* `parents` has an entry for each feature, or is NULL for none. NULL past BAYES_MAX_CELLS. */
struct bayes_tables *bayes_tables_fit(const struct binned *binned,
				      const struct bayes_parents *parents, double alpha);

/* These are a learner's operations, on a state that is a struct bayes_tables. */
void bayes_tables_predict(const void *state, const double *rows, size_t count,
			  float *probabilities);
json_t *bayes_tables_save(const void *state);
void *bayes_tables_load(const json_t *saved, const struct learner_shape *shape);
void bayes_tables_describe(const void *state, const struct learner_shape *shape, FILE *out);
void bayes_tables_free(void *state);

const struct bayes_prior *bayes_tables_prior(const struct bayes_tables *tables);
size_t bayes_tables_cells(const struct bayes_tables *tables);
