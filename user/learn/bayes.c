#include "learn/bayes.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "learn/saved.h"

/* A class this far below the best, in nats, is under 1e-13 and does not change a float's sum. */
#define NEGLIGIBLE_LOG_P (-30.0f)

int bayes_refuse_size(void)
{
	return err_set("the probability tables need over %lu cells; use fewer features or classes",
		       BAYES_MAX_CELLS);
}

static void estimate_prior(struct bayes_prior *prior, double smoothing)
{
	double total = 0;

	for (size_t c = 0; c < prior->classes; c++)
		total += prior->weight[c] > 0 ? prior->weight[c] + smoothing : 0;
	for (size_t c = 0; c < prior->classes; c++) {
		if (prior->weight[c] > 0)
			prior->log_p[c] = log((prior->weight[c] + smoothing) / total);
		else
			prior->log_p[c] = total > 0 ? -INFINITY : 0;
	}
}

void bayes_prior_fit(struct bayes_prior *prior, size_t classes, const int32_t *label,
		     const double *weight, size_t rows, double smoothing)
{
	*prior = (struct bayes_prior){ classes, mem_alloc(classes, sizeof(double)),
				       mem_alloc(classes, sizeof(float)) };
	for (size_t row = 0; row < rows; row++)
		prior->weight[label[row]] += weight[row];
	estimate_prior(prior, smoothing);
}

void bayes_prior_save(const struct bayes_prior *prior, json_t *saved)
{
	saved_put_doubles(saved, "class_weights", prior->weight, prior->classes);
}

int bayes_prior_load(struct bayes_prior *prior, const json_t *saved, size_t classes,
		     double smoothing)
{
	double *weight = saved_get_doubles(saved, "class_weights", classes, 0, BAYES_MAX_WEIGHT);

	if (!weight)
		return -1;
	*prior = (struct bayes_prior){ classes, weight, mem_alloc(classes, sizeof(float)) };
	estimate_prior(prior, smoothing);
	return 0;
}

void bayes_prior_describe(const struct bayes_prior *prior, const struct names *classes, FILE *out)
{
	fputs("  prior  class\n", out);
	for (size_t c = 0; c < prior->classes; c++)
		fprintf(out, "%6.2f%%  %s\n", 100 * expf(prior->log_p[c]), classes->name[c]);
}

void bayes_prior_free(struct bayes_prior *prior)
{
	free(prior->weight);
	free(prior->log_p);
}

void bayes_estimate(const double *counts, size_t bins, size_t classes, double alpha,
		    bayes_lanes *log_p)
{
	float unseen[DATASET_MAX_CLASSES], uniform = -logf(bins), log_alpha = logf(alpha);
	double total[DATASET_MAX_CLASSES];

	memcpy(total, counts, classes * sizeof(*total));
	for (size_t b = 1; b < bins; b++) {
#pragma omp simd
		for (size_t c = 0; c < classes; c++)
			total[c] += counts[b * classes + c];
	}
	for (size_t c = 0; c < classes; c++)
		unseen[c] = total[c] > 0 ? log_alpha - logf(total[c] + bins * alpha) : uniform;
	for (size_t b = 0; b < bins; b++)
		memcpy(log_p + b * bayes_width(classes), unseen, classes * sizeof(*unseen));
	for (size_t c = 0; c < classes; c++) {
		for (size_t b = 0; total[c] > 0 && b < bins; b++) {
			float *line = (float *)(log_p + b * bayes_width(classes));

			if (counts[b * classes + c] > 0)
				line[c] += logf(counts[b * classes + c] + alpha) - log_alpha;
		}
	}
}

void bayes_normalise(const float *log_p, size_t classes, float *probabilities)
{
	float best = log_p[0], total = 0;

	for (size_t c = 1; c < classes; c++)
		best = log_p[c] > best ? log_p[c] : best;
	for (size_t c = 0; c < classes; c++) {
		probabilities[c] = log_p[c] - best > NEGLIGIBLE_LOG_P ? expf(log_p[c] - best) : 0;
		total += probabilities[c];
	}
	for (size_t c = 0; c < classes; c++)
		probabilities[c] /= total;
}

void bayes_tally_from(struct bayes_tally *tally, const double *weights, size_t cells)
{
	int32_t *cell = mem_resize(NULL, cells, sizeof(*cell));
	size_t count = 0;

	for (size_t at = 0; at < cells; at++) {
		cell[count] = at;
		count += weights[at] > 0;
	}
	*tally = (struct bayes_tally){ count, mem_copy(cell, count, sizeof(*cell)),
				       mem_resize(NULL, count, sizeof(double)) };
	for (size_t i = 0; i < count; i++)
		tally->weight[i] = weights[cell[i]];
	free(cell);
}

void bayes_tally_save(const struct bayes_tally *tally, json_t *saved)
{
	saved_put_int(saved, "cell_count", tally->count);
	saved_put_ints(saved, "cells", tally->cell, tally->count);
	saved_put_doubles(saved, "weights", tally->weight, tally->count);
}

int bayes_tally_load(struct bayes_tally *tally, const json_t *saved, size_t cells)
{
	if (saved_get_size(saved, "cell_count", 0, cells, &tally->count))
		return -1;
	tally->cell = saved_get_ints(saved, "cells", tally->count, 0, (int32_t)cells - 1);
	if (!tally->cell)
		return -1;
	for (size_t i = 1; i < tally->count; i++)
		if (tally->cell[i] <= tally->cell[i - 1])
			return err_set("'cells' is not in ascending order");
	tally->weight =
		saved_get_doubles(saved, "weights", tally->count, DBL_TRUE_MIN, BAYES_MAX_WEIGHT);
	return tally->weight ? 0 : -1;
}

void bayes_tally_free(struct bayes_tally *tally)
{
	free(tally->cell);
	free(tally->weight);
}
