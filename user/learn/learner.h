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

/* A row's likeliest class, the lowest numbered of a tie, and its probability. */
struct learner_answer {
	int32_t class_id;
	float confidence;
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
	/* Optional: a quicker way to the answers that `predict` implies. */
	void (*answer)(const void *state, const double *rows, size_t count,
		       struct learner_answer *answers);
	json_t *(*save)(const void *state);
	/* Trusts nothing in `saved`. NULL on failure. */
	void *(*load)(const json_t *saved, const struct learner_shape *shape);
	void (*describe)(const void *state, const struct learner_shape *shape, FILE *out);
	/* Optional: the tests that led to the answer for one row, with no line end. */
	void (*explain)(const void *state, const struct learner_shape *shape, const double *row,
			FILE *out);
	void (*free)(void *state); /* accepts NULL */
};

/* Every learner, ended by NULL. */
extern const struct learner *const learners[];

/* NULL, with a misuse that lists the learners, if there is none of that name. */
const struct learner *learner_find(const char *name);
struct learner_setup learner_defaults(const struct learner *learner, bool paper, uint64_t seed);
/* The position of the parameter that "NAME" or "NAME=VALUE" names, or -1. Records no error. */
int learner_find_param(const struct learner *learner, const char *assignment);
/* Applies "NAME=VALUE". */
int learner_set(struct learner_setup *setup, const char *assignment);
/* Lists every learner and its parameters. */
void learner_print_help(FILE *out);

/* Answers `count` rows of `shape->features->count` values. A large batch uses every thread. */
void learner_classify(const struct learner *learner, const void *state,
		      const struct learner_shape *shape, const double *rows, size_t count,
		      struct learner_answer *answers);
/* The same on one thread, for a batch whose probabilities are no burden to hold. */
void learner_classify_batch(const struct learner *learner, const void *state, size_t classes,
			    const double *rows, size_t count, struct learner_answer *answers);

static inline struct learner_answer learner_likeliest(const float *probabilities, size_t classes)
{
	struct learner_answer best = { 0, probabilities[0] };

	for (size_t c = 1; c < classes; c++) {
		best.class_id = probabilities[c] > best.confidence ? (int32_t)c : best.class_id;
		best.confidence =
			probabilities[c] > best.confidence ? probabilities[c] : best.confidence;
	}
	return best;
}

extern const struct learner c45_learner;
extern const struct learner nb_learner;
extern const struct learner nbd_learner;
extern const struct learner nbk_learner;
extern const struct learner bayesnet_learner;
extern const struct learner nbtree_learner;
extern const struct learner knn_learner;
extern const struct learner mlp_learner;
extern const struct learner svm_learner;
extern const struct learner rbf_learner;
extern const struct learner adaboost_c45_learner;
extern const struct learner adaboost_nbd_learner;
extern const struct learner forest_learner;
