/*
 * Correlation-based feature selection (Hall, 1999): good features tell much about the class and
 * little about each other. Correlation is the symmetrical uncertainty of discretised features, in
 * which a missing value is a value of its own.
 */
#include "base/mem.h"
#include "learn/discretiser.h"
#include "learn/entropy.h"
#include "select/evaluator.h"

#define PARALLEL_VALUES 50000
#define LANES 4

struct cfs {
	struct binned binned;
	double total;	    /* weight */
	double *entropy;    /* of each feature, times the total weight */
	double *with_class; /* for each feature */
	double **with;	    /* for each feature that a search has held, its correlation with all */
};

/* Rows in the order of a variable's values. Value v ends at end[v]. */
struct grouping {
	uint32_t *row;
	double *weight; /* of each of those rows */
	uint32_t *end;
	size_t values;
	double entropy;
};

static size_t values_of(const struct cfs *cfs, size_t feature)
{
	return cuts_missing(&cfs->binned.cuts[feature]) + 1;
}

static double entropy_of(const struct cfs *cfs, const uint16_t *value, size_t values)
{
	double *weight = mem_alloc(values, sizeof(*weight));
	double entropy = entropy_term(cfs->total);

	for (size_t row = 0; row < cfs->binned.rows; row++)
		weight[value[row]] += cfs->binned.weight[row];
	for (size_t v = 0; v < values; v++)
		entropy -= entropy_term(weight[v]);
	free(weight);
	return entropy;
}

static struct grouping group_by(const struct cfs *cfs, const uint16_t *value, size_t values)
{
	struct grouping by = { mem_resize(NULL, cfs->binned.rows, sizeof(uint32_t)),
			       mem_resize(NULL, cfs->binned.rows, sizeof(double)),
			       mem_alloc(values + 1, sizeof(uint32_t)), values,
			       entropy_of(cfs, value, values) };

	for (size_t row = 0; row < cfs->binned.rows; row++)
		by.end[value[row] + 1]++;
	for (size_t v = 0; v < values; v++)
		by.end[v + 1] += by.end[v];
	for (size_t row = 0; row < cfs->binned.rows; row++) {
		uint32_t at = by.end[value[row]]++;

		by.row[at] = row;
		by.weight[at] = cfs->binned.weight[row];
	}
	return by;
}

/* Neighbouring rows often share a bin, so they add to it in lanes that need not wait in turn. */
static double take_lanes(double *lane)
{
	double sum = 0;

	for (int i = 0; i < LANES; i++) {
		sum += lane[i];
		lane[i] = 0;
	}
	return sum;
}

/* Takes one group at a time, so no table of every pair of values is needed. */
static double joint_entropy(const struct cfs *cfs, const struct grouping *by, size_t feature)
{
	const uint16_t *bin = binned_column(&cfs->binned, feature);
	size_t bins = values_of(cfs, feature);
	double(*weight)[LANES] = mem_alloc(bins, sizeof(*weight));
	double entropy = entropy_term(cfs->total);

	for (size_t v = 0, first = 0; v < by->values; first = by->end[v++]) {
		const uint32_t *row = by->row + first;
		const double *row_weight = by->weight + first;
		size_t rows = by->end[v] - first;

		for (size_t i = 0; i < rows; i++)
			weight[bin[row[i]]][i % LANES] += row_weight[i];
		for (size_t i = 0; i < (rows < bins ? rows : bins); i++)
			entropy -= entropy_term(take_lanes(weight[rows < bins ? bin[row[i]] : i]));
	}
	free(weight);
	return entropy;
}

/* 2 (H(X) + H(Y) - H(X, Y)) / (H(X) + H(Y)) */
static double uncertainty(const struct cfs *cfs, const struct grouping *by, size_t feature)
{
	double apart = by->entropy + cfs->entropy[feature], least = 1e-9 * cfs->total;

	if (by->entropy <= least || cfs->entropy[feature] <= least)
		return 0;
	return fmax(2 * (apart - joint_entropy(cfs, by, feature)) / apart, 0);
}

/* A variable's correlation with each feature. `self` is its number, if it is a feature too. */
static double *correlate(const struct cfs *cfs, const uint16_t *value, size_t values, int32_t self)
{
	size_t features = cfs->binned.features;
	double *with = mem_alloc(features, sizeof(*with));
	struct grouping by = group_by(cfs, value, values);

#pragma omp parallel for schedule(dynamic) if (cfs->binned.rows * features > PARALLEL_VALUES)
	for (size_t f = 0; f < features; f++)
		if ((int32_t)f != self)
			with[f] = self >= 0 && cfs->with[f] ? cfs->with[f][self]
							    : uncertainty(cfs, &by, f);
	free(by.row);
	free(by.weight);
	free(by.end);
	return with;
}

static void *cfs_open(const struct dataset *data, const struct evaluator_settings *settings)
{
	uint16_t *label = mem_resize(NULL, data->rows, sizeof(*label));
	struct cfs *cfs = mem_alloc(1, sizeof(*cfs));

	entropy_prepare();
	discretiser_run(&cfs->binned, data, DISCRETISER_BETWEEN_VALUES);
	for (size_t row = 0; row < data->rows; row++) {
		cfs->total += data->weight[row];
		label[row] = data->label[row];
	}
	cfs->entropy = mem_alloc(data->features.count, sizeof(*cfs->entropy));
	cfs->with = mem_alloc(data->features.count, sizeof(*cfs->with));
	for (size_t f = 0; f < data->features.count; f++)
		cfs->entropy[f] =
			entropy_of(cfs, binned_column(&cfs->binned, f), values_of(cfs, f));
	cfs->with_class = correlate(cfs, label, data->classes.count, -1);
	free(label);
	return cfs;
}

/* Merit = sum of r(class, f) / sqrt(k + sum of r(f, g) over ordered pairs), for k features. */
static int cfs_rate(void *state, const char *base, const int32_t *flips, size_t count,
		    double *merits)
{
	struct cfs *cfs = state;
	size_t features = cfs->binned.features;
	double *with_base = mem_alloc(features, sizeof(*with_base));
	double relevance = 0, redundancy = 0;

	for (size_t f = 0; f < features; f++) {
		if (base[f] != SUBSET_IN)
			continue;
		if (!cfs->with[f])
			cfs->with[f] = correlate(cfs, binned_column(&cfs->binned, f),
						 values_of(cfs, f), f);
		relevance += cfs->with_class[f];
		redundancy += 1 + 2 * with_base[f];
		for (size_t g = 0; g < features; g++)
			with_base[g] += cfs->with[f][g];
	}
	for (size_t i = 0; i < count; i++) {
		int32_t f = flips[i] == SUBSET_NO_FLIP ? 0 : flips[i];
		int sign = flips[i] == SUBSET_NO_FLIP ? 0 : base[f] == SUBSET_IN ? -1 : 1;

		merits[i] = (relevance + sign * cfs->with_class[f]) /
			    sqrt(redundancy + sign * (1 + 2 * with_base[f]));
	}
	free(with_base);
	return 0;
}

static void cfs_close(void *state)
{
	struct cfs *cfs = state;

	for (size_t f = 0; f < cfs->binned.features; f++)
		free(cfs->with[f]);
	binned_free(&cfs->binned);
	free(cfs->with);
	free(cfs->with_class);
	free(cfs->entropy);
	free(cfs);
}

const struct evaluator cfs_evaluator = {
	.name = "cfs",
	.open = cfs_open,
	.rate = cfs_rate,
	.close = cfs_close,
};
