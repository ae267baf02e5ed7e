/* A study's figures as one long list, from which both the report and the CSV are made. */
#pragma once

#include <stdbool.h>

#include "base/names.h"

enum fact_key {
	FACT_EXPERIMENT,
	FACT_LEARNER,
	FACT_EVALUATOR,
	FACT_SEARCH,
	FACT_CLASS,
	FACT_FEATURE,
	FACT_SETTING, /* the whole number that the experiment varies */
	FACT_MEASURE,
	FACT_KEYS,
};

/* What a figure is about. A key that does not apply is NULL. */
struct fact_keys {
	const char *key[FACT_KEYS];
};

struct fact {
	struct fact_keys about;
	double value;
};

/* All zeroes is the empty list. */
struct facts {
	struct fact *fact;
	size_t count;
	size_t capacity;
	struct names words; /* owns the text of every key */
};

void facts_add(struct facts *facts, struct fact_keys about, const char *measure, double value);
/* A number as the text of a key, which lasts as long as `facts`. */
const char *facts_setting(struct facts *facts, size_t setting);
/* Replaces the file atomically. */
int facts_save(const struct facts *facts, const char *path);
void facts_free(struct facts *facts);

#define FACT_BY(key) (1U << FACT_##key)
#define FACTS_MAX_MEASURES 4

/* The facts of one experiment, laid out by one set of keys down and another across. */
struct facts_query {
	const char *experiment;
	const char *measures[FACTS_MAX_MEASURES];
	unsigned int down; /* of FACT_BY() */
	unsigned int across;
};

/* Rows and columns are in the order of the facts. */
struct grid {
	struct names rows;
	struct names columns;
	double *cell; /* row by row: the mean of its facts, or NAN if it has none */
};

struct grid facts_grid(const struct facts *facts, const struct facts_query *query);
/* Puts the rows in descending order of their means over the first `columns`. Ties stay put. */
void grid_sort(struct grid *grid, size_t columns);
void grid_free(struct grid *grid);

static inline double grid_cell(const struct grid *grid, size_t row, size_t column)
{
	return grid->cell[row * grid->columns.count + column];
}

/* The least and the greatest cell; with `positive`, of those above 0. False if there is none. */
bool grid_range(const struct grid *grid, bool positive, double *low, double *high);
