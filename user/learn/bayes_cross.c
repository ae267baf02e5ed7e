#include "learn/bayes_cross.h"

#include <string.h>

#include "base/mem.h"
#include "learn/bayes.h"

/* Each feature is counted once, and a fold's counts are taken out of the total. */
struct crossing {
	const struct binned *binned;
	size_t folds;
	double alpha;
	uint8_t *fold;	    /* of each row */
	bayes_lanes *score; /* of each row */
};

/* Adds the evidence of one column. */
static void cross_column(const struct crossing *crossing, const uint16_t *bin, size_t bins)
{
	const struct binned *binned = crossing->binned;
	size_t classes = binned->classes, width = bayes_width(classes),
	       cells = (bins + 1) * classes;
	double *counts = mem_alloc((crossing->folds + 1) * cells, sizeof(*counts));
	bayes_lanes *log_p = mem_alloc(crossing->folds * (bins + 1) * width, sizeof(*log_p));
	double *total = counts + crossing->folds * cells;

	for (size_t row = 0; row < binned->rows; row++)
		counts[crossing->fold[row] * cells + bin[row] * classes + binned->label[row]] +=
			binned->weight[row];
	for (size_t k = 0; k < crossing->folds; k++)
		for (size_t cell = 0; cell < cells; cell++)
			total[cell] += counts[k * cells + cell];
	for (size_t k = 0; k < crossing->folds; k++) {
		for (size_t cell = 0; cell < cells; cell++)
			counts[k * cells + cell] = total[cell] - counts[k * cells + cell];
		bayes_estimate(counts + k * cells, bins, classes, crossing->alpha,
			       log_p + k * (bins + 1) * width);
	}
	for (size_t row = 0; row < binned->rows; row++)
		bayes_add(crossing->score + row * width,
			  log_p + (crossing->fold[row] * (bins + 1) + bin[row]) * width, width);
	free(counts);
	free(log_p);
}

/* Deals each class's rows round the folds, and starts each row's score at its fold's prior. */
static void cross_deal(const struct crossing *crossing)
{
	const struct binned *binned = crossing->binned;
	size_t classes = binned->classes, width = bayes_width(classes);
	uint32_t *dealt = mem_alloc(classes, sizeof(*dealt));
	double *weight = mem_resize(NULL, binned->rows, sizeof(*weight));

	for (size_t row = 0; row < binned->rows; row++)
		crossing->fold[row] =
			(binned->label[row] + dealt[binned->label[row]]++) % crossing->folds;
	for (size_t k = 0; k < crossing->folds; k++) {
		struct bayes_prior prior;

		for (size_t row = 0; row < binned->rows; row++)
			weight[row] = crossing->fold[row] == k ? 0 : binned->weight[row];
		bayes_prior_fit(&prior, classes, binned->label, weight, binned->rows,
				crossing->alpha);
		for (size_t row = 0; row < binned->rows; row++)
			if (crossing->fold[row] == k)
				memcpy(crossing->score + row * width, prior.log_p,
				       classes * sizeof(float));
		bayes_prior_free(&prior);
	}
	free(dealt);
	free(weight);
}

double bayes_cross_errors(const struct binned *binned, size_t folds, double alpha)
{
	size_t width = bayes_width(binned->classes);
	struct crossing crossing = { binned, folds, alpha, mem_alloc(binned->rows, 1),
				     mem_alloc(binned->rows * width, sizeof(bayes_lanes)) };
	double errors = 0;

	cross_deal(&crossing);
	for (size_t f = 0; f < binned->features; f++)
		if (binned->cuts[f].count)
			cross_column(&crossing, binned_column(binned, f),
				     binned->cuts[f].count + 1);
	for (size_t row = 0; row < binned->rows; row++) {
		const float *score = (float *)(crossing.score + row * width);

		if (learner_likeliest(score, binned->classes).class_id != binned->label[row])
			errors += binned->weight[row];
	}
	free(crossing.fold);
	free(crossing.score);
	return errors;
}
