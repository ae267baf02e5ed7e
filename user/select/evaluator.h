/*
 * Evaluators give a subset of features a merit, from 0 to 1. A subset is a string with a character
 * for each feature, so that it can be copied, compared and looked up as any other.
 */
#pragma once

#include "learn/learner.h"

#define SUBSET_IN '1'
#define SUBSET_OUT '0'
#define SUBSET_NO_FLIP (-1)

#define EVALUATOR_FOLDS 5

/* What the wrapper trains, and how it cross-validates. Filters ignore it. */
struct evaluator_settings {
	struct learner_setup setup;
	uint32_t folds;
	bool by_group;
};

struct evaluator {
	const char *name;

	/* The state borrows `data`, and serves any number of searches in turn. NULL on failure. */
	void *(*open)(const struct dataset *data, const struct evaluator_settings *settings);
	/*
	 * For each flip, the merit of `base` with that feature added or taken out. No result is the
	 * empty set. Uses every thread.
	 */
	int (*rate)(void *state, const char *base, const int32_t *flips, size_t count,
		    double *merits);
	void (*close)(void *state);
};

extern const struct evaluator cfs_evaluator;
extern const struct evaluator consistency_evaluator;
extern const struct evaluator wrapper_evaluator;

/* Every evaluator, ended by NULL. */
extern const struct evaluator *const evaluators[];

/* NULL, with a misuse that lists the evaluators, if there is none of that name. */
const struct evaluator *evaluator_find(const char *name);

static inline void subset_flip(char *subset, int32_t feature)
{
	if (feature != SUBSET_NO_FLIP)
		subset[feature] ^= SUBSET_IN ^ SUBSET_OUT;
}

/* All of that many features or none, for the caller to free. */
char *subset_new(size_t features, bool all);
size_t subset_size(const char *subset);
/* Puts the numbers of its features in `features`, and returns how many there are. */
size_t subset_list(const char *subset, uint32_t *features);
/* The names of its features with commas between, for the caller to free. */
char *subset_spell(const char *subset, const struct names *features);
