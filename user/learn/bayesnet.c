/*
 * A Bayesian network over discretised features. Every feature starts with the class as its parent.
 * K2 (Cooper and Herskovits, 1992) then adds earlier features while the Bayes score rises.
 */
#include <sys/param.h>

#include "base/mem.h"
#include "learn/bayes_tables.h"

/* A parent that makes a table larger than this, and than its share of a model, is not tried. */
#define MAX_TABLE_CELLS (1UL << 20)
#define PARALLEL_VALUES 20000
#define RISING_COUNTS 1024
/* Neighbouring rows often share a cell, and would wait for each other's sums. Distant ones do not.
 */
#define STREAMS 8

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

/* One thread's search for parents. Its counts are all 0 between scores. */
struct search {
	const struct binned *binned;
	size_t max_cells;
	struct rising of_cell;
	struct rising of_group;
	double *count;	   /* by state, class and bin */
	double *group;	   /* by state and class */
	size_t capacity;   /* in cells, of which a group has two or more */
	uint32_t *touched; /* the cells whose count is not 0 */

	/* For the present child. */
	const uint16_t *bin;
	uint32_t bins;
};

static void reserve_counts(struct search *search, size_t cells)
{
	if (cells <= search->capacity)
		return;
	free(search->count);
	free(search->group);
	search->capacity = 2 * cells;
	search->count = mem_alloc(search->capacity, sizeof(*search->count));
	search->group = mem_alloc(search->capacity / 2, sizeof(*search->group));
}

/* Returns how many cells it touched. */
static size_t count_cells(struct search *search, const uint32_t *state)
{
	const struct binned *binned = search->binned;
	uint32_t classes = binned->classes, bins = search->bins, *touched = search->touched;
	size_t stride = howmany(binned->rows, STREAMS);
	double *count = search->count;

	for (size_t first = 0; first < stride; first++) {
		for (size_t row = first; row < binned->rows; row += stride) {
			uint32_t cell = (state[row] * classes + binned->label[row]) * bins +
					search->bin[row];

			if (search->bin[row] == bins)
				continue;
			*touched = cell;
			touched += !(count[cell] > 0);
			count[cell] += binned->weight[row];
		}
	}
	return touched - search->touched;
}

/*
 * Cooper and Herskovits' equation 8 with a Dirichlet prior of `alpha` a cell, as a logarithm. The
 * rows in which a parent is missing form a state of their own, so all scores cover the same rows.
 * -INFINITY if the table is too large.
 */
static double score(struct search *search, const struct bayes_parents *parents)
{
	const struct binned *binned = search->binned;
	size_t groups = bayes_parents_states(parents, binned->cuts) * binned->classes, touched;
	uint32_t *state;
	double sum = 0;

	if (groups * search->bins > search->max_cells)
		return -INFINITY;
	reserve_counts(search, groups * search->bins);
	state = bayes_parents_of_rows(parents, binned);
	touched = count_cells(search, state);
	for (size_t i = 0; i < touched; i++) {
		uint32_t cell = search->touched[i];

		sum += rising_log(&search->of_cell, search->count[cell]);
		search->group[cell / search->bins] += search->count[cell];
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
		if (!cuts[f].count || is_parent(&before, f))
			continue;
		found = score(search, &tried);
		if (found > *best) {
			*best = found;
			*parents = tried;
		}
	}
	return parents->count > before.count;
}

static struct bayes_parents find_parents(struct search *search, size_t child, size_t most,
					 double alpha)
{
	struct bayes_parents parents = { 0 };
	double best;

	search->bin = binned_column(search->binned, child);
	search->bins = search->binned->cuts[child].count + 1;
	if (search->bins < 2)
		return parents;
	rising_init(&search->of_group, alpha * search->bins);
	best = score(search, &parents);
	while (parents.count < most && add_parent(search, child, &parents, &best))
		;
	return parents;
}

static void run_k2(const struct binned *binned, size_t most, double alpha,
		   struct bayes_parents *parents)
{
#pragma omp parallel if (binned->rows * binned->features > PARALLEL_VALUES)
	{
		struct search search = {
			binned, MIN(MAX_TABLE_CELLS, BAYES_MAX_CELLS / 4 / binned->features),
			.touched = mem_resize(NULL, binned->rows, sizeof(uint32_t))
		};

		rising_init(&search.of_cell, alpha);
#pragma omp for schedule(dynamic)
		for (size_t f = 0; f < binned->features; f++)
			parents[f] = find_parents(&search, f, most, alpha);
		free(search.count);
		free(search.group);
		free(search.touched);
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
