#include "learn/bayes_tables.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/saved.h"
#include "learn/vector.h"

/* The table of one feature. One without cuts says nothing of the class, and has no cells. */
struct table {
	struct bayes_parents parents;
	size_t states;
	struct bayes_tally tally; /* by state, bin and class */
	bayes_lanes *log_p; /* by state, bin and class, with a bin of zeroes for missing values */
};

struct bayes_tables {
	size_t features;
	size_t classes;
	size_t cells;
	double alpha;
	struct bayes_prior prior;
	struct cuts *cuts;
	struct table *table;
};

static size_t bins_of(const struct cuts *cuts)
{
	return cuts->count + 1;
}

size_t bayes_parents_states(const struct bayes_parents *parents, const struct cuts *cuts)
{
	size_t states = 1;

	for (size_t p = 0; p < parents->count; p++)
		states = MIN(states * bins_of(&cuts[parents->feature[p]]), BAYES_MAX_CELLS);
	return states + !!parents->count;
}

/* The state once one more parent is taken in. `any` is the last state. */
static inline uint32_t next_state(uint32_t state, uint32_t any, uint32_t bin, uint32_t bins)
{
	return ((state == any) | (bin == bins)) ? any : state * bins + bin;
}

static inline uint32_t state_of(const struct table *table, const struct cuts *cuts,
				const uint16_t *bin)
{
	uint32_t state = 0;

	for (size_t p = 0; p < table->parents.count; p++) {
		int32_t parent = table->parents.feature[p];

		state = next_state(state, table->states - 1, bin[parent], bins_of(&cuts[parent]));
	}
	return state;
}

VECTORISED uint32_t *bayes_parents_of_rows(const struct bayes_parents *parents,
					   const struct binned *binned)
{
	uint32_t *state = mem_alloc(binned->rows, sizeof(*state));
	uint32_t any = bayes_parents_states(parents, binned->cuts) - 1;

	for (size_t p = 0; p < parents->count; p++) {
		const uint16_t *bin = binned_column(binned, parents->feature[p]);
		uint32_t bins = bins_of(&binned->cuts[parents->feature[p]]);

#pragma omp simd
		for (size_t row = 0; row < binned->rows; row++)
			state[row] = next_state(state[row], any, bin[row], bins);
	}
	return state;
}

static size_t cells_of(const struct bayes_tables *tables, size_t feature)
{
	const struct cuts *cuts = &tables->cuts[feature];

	return cuts->count ? tables->table[feature].states * bins_of(cuts) * tables->classes : 0;
}

/* Once a feature has its cuts and parents. */
static int reserve_cells(struct bayes_tables *tables, size_t feature)
{
	struct table *table = &tables->table[feature];

	table->states = bayes_parents_states(&table->parents, tables->cuts);
	tables->cells += cells_of(tables, feature);
	return tables->cells > BAYES_MAX_CELLS ? bayes_refuse_size() : 0;
}

static void estimate_table(struct bayes_tables *tables, size_t feature)
{
	struct table *table = &tables->table[feature];
	size_t bins = bins_of(&tables->cuts[feature]), cells = bins * tables->classes;
	size_t state_lanes = (bins + 1) * bayes_width(tables->classes);
	double *counts = mem_resize(NULL, cells, sizeof(*counts));
	const struct bayes_tally *tally = &table->tally;

	table->log_p = mem_alloc(table->states * state_lanes, sizeof(bayes_lanes));
	for (size_t state = 0, at = 0; state < table->states; state++) {
		memset(counts, 0, cells * sizeof(*counts));
		for (; at < tally->count && (size_t)tally->cell[at] < (state + 1) * cells; at++)
			counts[tally->cell[at] - state * cells] = tally->weight[at];
		bayes_estimate(counts, bins, tables->classes, tables->alpha,
			       table->log_p + state * state_lanes);
	}
	free(counts);
}

static void count_table(struct bayes_tables *tables, size_t feature, const struct binned *binned)
{
	struct table *table = &tables->table[feature];
	size_t bins = bins_of(&tables->cuts[feature]), cells = bins * tables->classes;
	double *counts = mem_alloc(cells_of(tables, feature), sizeof(*counts));
	uint32_t *state = bayes_parents_of_rows(&table->parents, binned);
	const uint16_t *bin = binned_column(binned, feature);
	size_t any = table->states - 1;

	for (size_t row = 0; row < binned->rows; row++) {
		size_t cell = bin[row] * tables->classes + binned->label[row];

		if (bin[row] == bins)
			continue;
		counts[any * cells + cell] += binned->weight[row];
		if (state[row] != any)
			counts[state[row] * cells + cell] += binned->weight[row];
	}
	bayes_tally_from(&table->tally, counts, cells_of(tables, feature));
	free(counts);
	free(state);
}

static struct bayes_tables *tables_new(size_t features, size_t classes)
{
	struct bayes_tables *tables = mem_alloc(1, sizeof(*tables));

	tables->features = features;
	tables->classes = classes;
	tables->cuts = mem_alloc(features, sizeof(*tables->cuts));
	tables->table = mem_alloc(features, sizeof(*tables->table));
	return tables;
}

struct bayes_tables *bayes_tables_fit(const struct binned *binned,
				      const struct bayes_parents *parents, double alpha)
{
	struct bayes_tables *tables = tables_new(binned->features, binned->classes);

	tables->alpha = alpha;
	bayes_prior_fit(&tables->prior, binned->classes, binned->label, binned->weight,
			binned->rows, alpha);
	for (size_t f = 0; f < tables->features; f++) {
		const struct cuts *cuts = &binned->cuts[f];

		tables->cuts[f] = (struct cuts){ mem_copy(cuts->at, cuts->count, sizeof(double)),
						 cuts->count };
		if (parents)
			tables->table[f].parents = parents[f];
		if (reserve_cells(tables, f)) {
			bayes_tables_free(tables);
			return NULL;
		}
		if (!cuts->count)
			continue;
		count_table(tables, f, binned);
		estimate_table(tables, f);
	}
	return tables;
}

void bayes_tables_predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct bayes_tables *tables = state;
	size_t width = bayes_width(tables->classes);
	bayes_lanes score[howmany(DATASET_MAX_CLASSES, BAYES_LANES)];
	uint16_t bin[DATASET_MAX_FEATURES];

	for (size_t i = 0; i < count; i++, rows += tables->features) {
		for (size_t f = 0; f < tables->features; f++)
			bin[f] = cuts_bin(&tables->cuts[f], rows[f]);
		score[width - 1] = (bayes_lanes){ 0 };
		memcpy(score, tables->prior.log_p, tables->classes * sizeof(float));
		for (size_t f = 0; f < tables->features; f++) {
			const struct table *table = &tables->table[f];
			size_t line;

			if (!table->log_p)
				continue;
			line = state_of(table, tables->cuts, bin) *
				       (bins_of(&tables->cuts[f]) + 1) +
			       bin[f];
			bayes_add(score, table->log_p + line * width, width);
		}
		bayes_normalise((float *)score, tables->classes,
				probabilities + i * tables->classes);
	}
}

json_t *bayes_tables_save(const void *state)
{
	const struct bayes_tables *tables = state;
	json_t *saved = json_object(), *list = json_array();

	saved_put_real(saved, "alpha", tables->alpha);
	bayes_prior_save(&tables->prior, saved);
	for (size_t f = 0; f < tables->features; f++) {
		const struct table *table = &tables->table[f];
		json_t *item = json_object();

		json_array_append_new(list, item);
		saved_put_int(item, "cut_count", tables->cuts[f].count);
		if (!tables->cuts[f].count)
			continue;
		saved_put_doubles(item, "cuts", tables->cuts[f].at, tables->cuts[f].count);
		saved_put_int(item, "parent_count", table->parents.count);
		saved_put_ints(item, "parents", table->parents.feature, table->parents.count);
		bayes_tally_save(&table->tally, item);
	}
	json_object_set_new(saved, "tables", list);
	return saved;
}

static int load_parents(struct bayes_parents *parents, const json_t *item, int32_t child)
{
	int32_t *feature;

	if (saved_get_size(item, "parent_count", 0, BAYES_MAX_PARENTS, &parents->count))
		return -1;
	feature = saved_get_ints(item, "parents", parents->count, 0, child - 1);
	if (!feature)
		return -1;
	memcpy(parents->feature, feature, parents->count * sizeof(*feature));
	free(feature);
	return 0;
}

static int load_table(struct bayes_tables *tables, size_t feature, const json_t *item)
{
	struct table *table = &tables->table[feature];
	struct cuts *cuts = &tables->cuts[feature];

	if (saved_get_size(item, "cut_count", 0, DISCRETISER_MAX_CUTS, &cuts->count))
		return -1;
	if (!cuts->count)
		return 0;
	cuts->at = saved_get_doubles(item, "cuts", cuts->count, -DBL_MAX, DBL_MAX);
	if (!cuts->at)
		return -1;
	for (size_t i = 1; i < cuts->count; i++)
		if (cuts->at[i] <= cuts->at[i - 1])
			return err_set("'cuts' is not in ascending order");
	if (load_parents(&table->parents, item, feature) || reserve_cells(tables, feature) ||
	    bayes_tally_load(&table->tally, item, cells_of(tables, feature)))
		return -1;
	estimate_table(tables, feature);
	return 0;
}

static int load_tables(struct bayes_tables *tables, const json_t *saved)
{
	const json_t *list = saved_get_list(saved, "tables", tables->features, tables->features);

	if (!list ||
	    saved_get_real(saved, "alpha", BAYES_MIN_ALPHA, BAYES_MAX_ALPHA, &tables->alpha) ||
	    bayes_prior_load(&tables->prior, saved, tables->classes, tables->alpha))
		return -1;
	for (size_t f = 0; f < tables->features; f++)
		if (load_table(tables, f, json_array_get(list, f)))
			return err_prefix("table %zu", f + 1);
	return 0;
}

void *bayes_tables_load(const json_t *saved, const struct learner_shape *shape)
{
	struct bayes_tables *tables = tables_new(shape->features->count, shape->classes->count);

	if (!load_tables(tables, saved))
		return tables;
	bayes_tables_free(tables);
	return NULL;
}

void bayes_tables_describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct bayes_tables *tables = state;

	bayes_prior_describe(&tables->prior, shape->classes, out);
	for (size_t f = 0; f < tables->features; f++) {
		const struct bayes_parents *parents = &tables->table[f].parents;
		const struct cuts *cuts = &tables->cuts[f];

		fprintf(out, "\n%s: ", shape->features->name[f]);
		if (!cuts->count) {
			fputs("not used\n", out);
			continue;
		}
		fprintf(out, "%zu bins, given the class", bins_of(cuts));
		for (size_t p = 0; p < parents->count; p++)
			fprintf(out, ", %s", shape->features->name[parents->feature[p]]);
		for (size_t i = 0; i < cuts->count; i++)
			fprintf(out, "%s %.9g",
				i % 8 ? ""
				: i   ? "\n      "
				      : "\n  cuts",
				cuts->at[i]);
		fputc('\n', out);
	}
}

void bayes_tables_free(void *state)
{
	struct bayes_tables *tables = state;

	if (!tables)
		return;
	for (size_t f = 0; f < tables->features; f++) {
		free(tables->cuts[f].at);
		free(tables->table[f].log_p);
		bayes_tally_free(&tables->table[f].tally);
	}
	bayes_prior_free(&tables->prior);
	free(tables->cuts);
	free(tables->table);
	free(tables);
}

const struct bayes_prior *bayes_tables_prior(const struct bayes_tables *tables)
{
	return &tables->prior;
}

size_t bayes_tables_cells(const struct bayes_tables *tables)
{
	return tables->cells;
}
