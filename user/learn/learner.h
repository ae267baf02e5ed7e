/* The table of operations that every learner fills in, and the list of learners. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "dataset/dataset.h"

#define LEARNER_MAX_PARAMS 12

/* A setting that users change with --param NAME=VALUE. */
struct learner_param {
	const char *name; /* NULL ends the list */
	const char *help;
	double standard; /* the default */
	double paper;	 /* under --preset paper */
	double min;
	double max;
	bool whole;
};

/* A learner and how to train it. */
struct learner_setup {
	const struct learner *learner;
	double param[LEARNER_MAX_PARAMS]; /* in the order of learner->params */
	uint64_t seed;
};

/* The names behind the feature and class numbers of a trained state. */
struct learner_shape {
	const struct names *features;
	const struct names *classes;
};

/*
 * A trained state owns all that it needs, and never changes, so threads may share it. Learners
 * parallelise with OpenMP, and a seed gives the same state at any thread count.
 */
struct learner {
	const char *name;
	const char *summary;
	const struct learner_param *params;
	bool slow; /* too slow to train once for each subset that a wrapper tries */

	/* `data` has a row, a feature and a class at least. Honours weights. NULL on failure. */
	void *(*train)(const struct dataset *data, const struct learner_setup *setup);
	/* For each of `count` rows, one probability a class, summing to 1. Uses one thread. */
	void (*predict)(const void *state, const double *rows, size_t count, float *probabilities);
	json_t *(*save)(const void *state);
	/* Trusts nothing in `saved`. NULL on failure. */
	void *(*load)(const json_t *saved, const struct learner_shape *shape);
	void (*describe)(const void *state, const struct learner_shape *shape, FILE *out);
	void (*free)(void *state); /* accepts NULL */
};

/* Every learner, ended by NULL. */
extern const struct learner *const learners[];

/* NULL, with a misuse that lists the learners, if there is none of that name. */
const struct learner *learner_find(const char *name);
struct learner_setup learner_defaults(const struct learner *learner, bool paper, uint64_t seed);
/* Applies "NAME=VALUE". */
int learner_set(struct learner_setup *setup, const char *assignment);
