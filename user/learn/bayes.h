/* What the Bayesian learners share: priors, estimates, Bayes' rule and sparse counts. */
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

/* Classes are summed this many at a time, which every 64-bit processor does in one instruction. */
#define BAYES_LANES 4
typedef float bayes_lanes __attribute__((vector_size(BAYES_LANES * sizeof(float))));

static inline size_t bayes_width(size_t classes)
{
	return (classes + BAYES_LANES - 1) / BAYES_LANES;
}

static inline void bayes_add(bayes_lanes *sum, const bayes_lanes *more, size_t width)
{
	for (size_t i = 0; i < width; i++)
		sum[i] += more[i];
}

/*
 * The simple estimator: P(bin | class) = (count + alpha) / (total + bins alpha). `counts` has a
 * line of classes for each bin, and `log_p` a line of bayes_width().
 */
void bayes_estimate(const double *counts, size_t bins, size_t classes, double alpha,
		    bayes_lanes *log_p);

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
