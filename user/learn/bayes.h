/* What the Bayesian learners share: class priors, Bayes' rule, and sparse sums of weight. */
#pragma once

#include "learn/learner.h"

/* Above the weight of any training set, and low enough that no sum of weights overflows. */
#define BAYES_MAX_WEIGHT 1e18
/* In all the tables of a model: a gigabyte. */
#define BAYES_MAX_CELLS (1UL << 28)

/* The failure of a model past BAYES_MAX_CELLS. */
int bayes_refuse_size(void);

struct bayes_prior {
	size_t classes;
	double *weight;
	float *log_p; /* -INFINITY for a class of no weight, which is thus never answered */
};

/* Each class that has weight gets `smoothing` more. */
void bayes_prior_fit(struct bayes_prior *prior, size_t classes, const int32_t *label,
		     const double *weight, size_t rows, double smoothing);
void bayes_prior_save(const struct bayes_prior *prior, json_t *saved);
int bayes_prior_load(struct bayes_prior *prior, const json_t *saved, size_t classes,
		     double smoothing);
void bayes_prior_describe(const struct bayes_prior *prior, const struct names *classes, FILE *out);
void bayes_prior_free(struct bayes_prior *prior);

/* Turns the logarithms of joint probabilities, of which one is finite, into probabilities. */
void bayes_normalise(const float *log_p, size_t classes, float *probabilities);

/* The cells of an array of weights that are not 0. */
struct bayes_tally {
	size_t count;
	int32_t *cell; /* ascending */
	double *weight;
};

void bayes_tally_from(struct bayes_tally *tally, const double *weights, size_t cells);
void bayes_tally_save(const struct bayes_tally *tally, json_t *saved);
/* Every cell must be below `cells`. Free the tally after a failure too. */
int bayes_tally_load(struct bayes_tally *tally, const json_t *saved, size_t cells);
void bayes_tally_free(struct bayes_tally *tally);
