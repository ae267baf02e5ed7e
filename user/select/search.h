/* Searches for the subset of features with the best merit, and among equals the smallest. */
#pragma once

#include "select/evaluator.h"

enum search_kind {
	SEARCH_GREEDY,
	SEARCH_BEST_FIRST,
	SEARCH_GENETIC,
};

/* By enum search_kind, ended by NULL. */
extern const char *const search_names[];

struct search_settings {
	enum search_kind kind;
	bool backward;	/* starts from every feature; not for the genetic search */
	uint32_t stale; /* best-first ends after this many steps in a row find nothing better */
	uint32_t population;
	uint32_t generations;
	double crossover; /* the chance that two parents are crossed */
	double mutation;  /* the chance that a feature flips */
	uint64_t seed;
};

/* Those of Williams, Zander and Armitage. */
#define SEARCH_DEFAULTS                                                                     \
	{                                                                                   \
		.kind = SEARCH_BEST_FIRST, .stale = 5, .population = 20, .generations = 20, \
		.crossover = 0.6, .mutation = 0.033                                         \
	}

/* A search under way, and then its result. */
struct search {
	const struct search_settings *settings;
	const struct evaluator *evaluator;
	void *state; /* the evaluator's */
	size_t features;

	char *best; /* never the empty set; for the caller to free, after a failure too */
	size_t size;
	double merit;
	size_t rated; /* subsets */
};

/* The caller sets the members down to `features`, and zeroes the rest. */
int search_run(struct search *search);
/* "forward" or "backward"; NULL for the genetic search. */
const char *search_direction(const struct search_settings *settings);

/* What follows is for the searches themselves. */

struct search_rating {
	double merit;
	size_t size;
};

bool search_prefers(struct search_rating one, struct search_rating other);
/* As the evaluator's rate(), and keeps the best. Returns 1 if that changed. */
int search_rate(struct search *search, const char *base, const int32_t *flips, size_t count,
		struct search_rating *ratings);

int search_best_first(struct search *search, uint32_t stale);
int search_genetic(struct search *search);
