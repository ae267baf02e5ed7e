/*
 * A Bayesian network over discretised features. Every feature starts with the class as its parent.
 * K2 (Cooper and Herskovits, 1992) then adds earlier features while the Bayes score rises.
 */
#include "base/mem.h"
#include "learn/bayes_tables.h"

/* A parent that makes a table larger than this, and than its share of a model, is not tried. */
#define MAX_TABLE_CELLS (1UL << 20)
#define PARALLEL_VALUES 20000
#define RISING_COUNTS 1024

enum {
	PARENTS,
	ALPHA
};

static const struct learner_param params[] = {
	[PARENTS] = { "parents", "most parents of a feature, the class included", 2, 1, 1,
		      BAYES_MAX_PARENTS + 1, true },
	[ALPHA] = BAYES_ALPHA_PARAM(0.1, 0.5),
	{ 0 },
};

/* log(Gamma(base + weight) / Gamma(base)), remembered for small whole weights. */
struct rising {
	double base;
	double log_gamma_base;
	double of_count[RISING_COUNTS];
};

static double log_gamma(double value)
{
	int sign;

	return lgamma_r(value, &sign);
}

static void rising_init(struct rising *rising, double base)
{
	*rising = (struct rising){ base, log_gamma(base) };
	for (int count = 1; count < RISING_COUNTS; count++)
		rising->of_count[count] = rising->of_count[count - 1] + log(base + count - 1);
}

static double rising_log(const struct rising *rising, double weight)
{
	if (weight < RISING_COUNTS && weight == (int32_t)weight)
		return rising->of_count[(int32_t)weight];
	return log_gamma(rising->base + weight) - rising->log_gamma_base;
}

/* The search for one feature's parents. Its counts are all 0 between scores. */
struct search {
	const struct binned *binned;
	const uint16_t *bin;
	size_t bins;
	size_t max_states;
	struct rising of_cell;
	struct rising of_group;
	double *count;	   /* by state, class and bin */
	uint32_t *touched; /* the cells whose count is not 0 */
	double *group;	   /* by state and class */
};

/*
 * Cooper and Herskovits' equation 8 with a Dirichlet prior of `alpha` a cell, as a logarithm. The
 * rows in which a parent is missing form a state of their own, so all scores cover the same rows.
 */
static double score(struct search *search, const struct bayes_parents *parents)
{
	const struct binned *binned = search->binned;
	size_t groups = bayes_parents_states(parents, binned->cuts) * binned->classes, touched = 0;
	uint32_t *state = bayes_parents_of_rows(parents, binned);
	double sum = 0;

	for (size_t row = 0; row < binned->rows; row++) {
		uint32_t cell = (state[row] * binned->classes + binned->label[row]) * search->bins +
				search->bin[row];

		if (search->bin[row] == search->bins)
			continue;
		search->touched[touched] = cell;
		touched += search->count[cell] == 0;
		search->count[cell] += binned->weight[row];
	}
	for (size_t i = 0; i < touched; i++) {
		uint32_t cell = search->touched[i];

		sum += rising_log(&search->of_cell, search->count[cell]);
		search->group[cell / (uint32_t)search->bins] += search->count[cell];
		search->count[cell] = 0;
	}
	for (size_t g = 0; g < groups; g++) {
		sum -= rising_log(&search->of_group, search->group[g]);
		search->group[g] = 0;
	}
	free(state);
	return sum;
}

static bool is_parent(const struct bayes_parents *parents, int32_t feature)
{
	for (size_t p = 0; p < parents->count; p++)
		if (parents->feature[p] == feature)
			return true;
	return false;
}

/* Adds the earlier feature that raises the score most, if one does. */
static bool add_parent(struct search *search, int32_t child, struct bayes_parents *parents,
		       double *best)
{
	const struct cuts *cuts = search->binned->cuts;
	struct bayes_parents before = *parents, tried = before;

	tried.count++;
	for (int32_t f = 0; f < child; f++) {
		double found;

		tried.feature[before.count] = f;
		if (!cuts[f].count || is_parent(&before, f) ||
		    bayes_parents_states(&tried, cuts) > search->max_states)
			continue;
		found = score(search, &tried);
		if (found > *best) {
			*best = found;
			*parents = tried;
		}
	}
	return parents->count > before.count;
}

static struct bayes_parents find_parents(const struct binned *binned, size_t child, size_t most,
					 double alpha, double *scratch, size_t max_cells)
{
	size_t bins = binned->cuts[child].count + 1;
	struct search search = { binned, binned_column(binned, child), bins,
				 max_cells / (bins * binned->classes), .count = scratch };
	struct bayes_parents parents = { 0 };
	double best;

	if (bins < 2 || search.max_states < 2)
		return parents;
	rising_init(&search.of_cell, alpha);
	rising_init(&search.of_group, alpha * bins);
	search.touched = mem_resize(NULL, binned->rows, sizeof(*search.touched));
	search.group = mem_alloc(search.max_states * binned->classes, sizeof(*search.group));
	best = score(&search, &parents);
	while (parents.count < most && add_parent(&search, child, &parents, &best))
		;
	free(search.touched);
	free(search.group);
	return parents;
}

static void run_k2(const struct binned *binned, size_t most, double alpha,
		   struct bayes_parents *parents)
{
	size_t max_cells = fmin(MAX_TABLE_CELLS, (double)BAYES_MAX_CELLS / 4 / binned->features);

#pragma omp parallel if (binned->rows * binned->features > PARALLEL_VALUES)
	{
		double *scratch = mem_alloc(max_cells, sizeof(*scratch));

#pragma omp for schedule(dynamic)
		for (size_t f = 0; f < binned->features; f++)
			parents[f] = find_parents(binned, f, most, alpha, scratch, max_cells);
		free(scratch);
	}
}

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	struct bayes_parents *parents = mem_alloc(data->features.count, sizeof(*parents));
	struct bayes_tables *tables;
	struct binned binned;

	discretiser_run(&binned, data, DISCRETISER_BETWEEN_ROWS);
	if (setup->param[PARENTS] > 1)
		run_k2(&binned, setup->param[PARENTS] - 1, setup->param[ALPHA], parents);
	tables = bayes_tables_fit(&binned, parents, setup->param[ALPHA]);
	binned_free(&binned);
	free(parents);
	return tables;
}

const struct learner bayesnet_learner = {
	.name = "bayesnet",
	.summary = "Bayesian network, found by K2 search",
	.params = params,
	.train = train,
	.predict = bayes_tables_predict,
	.save = bayes_tables_save,
	.load = bayes_tables_load,
	.describe = bayes_tables_describe,
	.free = bayes_tables_free,
};
