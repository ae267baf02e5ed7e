#include "study/choice.h"

#include "base/mem.h"
#include "base/progress.h"
#include "select/search.h"

static const struct {
	const char *name;
	enum search_kind kind;
	bool backward;
} searches[] = {
	{ "best-first forward", SEARCH_BEST_FIRST },
	{ "best-first backward", SEARCH_BEST_FIRST, true },
	{ "greedy forward", SEARCH_GREEDY },
	{ "greedy backward", SEARCH_GREEDY, true },
	{ "genetic", SEARCH_GENETIC },
};

#define SEARCHES ARRAY_SIZE(searches)

/* One evaluator's searches, which run in turn so that they share what it has learnt. */
struct errand {
	const struct evaluator *evaluator;
	const struct recipe *wrapped; /* or NULL for a filter */
	const struct dataset *data;
	struct search found[SEARCHES];
	char *failure;
};

static int run_errand(struct errand *errand, const struct study_settings *study, size_t *done,
		      size_t total)
{
	const struct evaluator_settings wrapper = { (errand->wrapped ?: study->recipes)->setup,
						    EVALUATOR_FOLDS,
						    study->by_group &&
							    folds_count_groups(errand->data) > 1 };
	void *state = errand->evaluator->open(errand->data, &wrapper);
	struct search_settings settings = SEARCH_DEFAULTS;
	int result = 0;

	if (!state)
		return -1;
	settings.seed = study->seed;
	for (size_t s = 0; !result && s < SEARCHES; s++) {
		settings.kind = searches[s].kind;
		settings.backward = searches[s].backward;
		errand->found[s] = (struct search){ &settings, errand->evaluator, state,
						    errand->data->features.count };
		result = search_run(&errand->found[s]);
		errand->found[s].settings = NULL;
		progress_show("choosing features", __atomic_add_fetch(done, 1, __ATOMIC_RELAXED),
			      total);
	}
	errand->evaluator->close(state);
	return result;
}

/* Lists the `count` features that correlate most with the class, in their own order. */
static void list_most_useful(const struct dataset *data, size_t count, uint32_t *list)
{
	size_t features = data->features.count;
	char *subset = subset_new(features, false);
	int32_t *flips = mem_alloc(features, sizeof(*flips));
	double *merit = mem_alloc(features, sizeof(*merit));
	void *cfs = cfs_evaluator.open(data, NULL);

	for (size_t f = 0; f < features; f++)
		flips[f] = f;
	cfs_evaluator.rate(cfs, subset, flips, features, merit);
	cfs_evaluator.close(cfs);
	for (size_t i = 0; i < count; i++) {
		size_t best = 0;

		for (size_t f = 1; f < features; f++)
			best = merit[f] > merit[best] ? f : best;
		subset[best] = SUBSET_IN;
		merit[best] = -1;
	}
	subset_list(subset, list);
	free(subset);
	free(flips);
	free(merit);
}

/* The most rows a class that keep a sample within `rows`, but enough for every fold. */
static size_t share_rows(const struct dataset *data, size_t rows)
{
	size_t *of_class = mem_alloc(data->classes.count, sizeof(*of_class));
	size_t *reaching = mem_alloc(data->rows + 1, sizeof(*reaching));
	size_t per_class = 0;

	for (size_t row = 0; row < data->rows; row++)
		reaching[of_class[data->label[row]]++]++;
	for (size_t total = 0; reaching[per_class] && total + reaching[per_class] <= rows;)
		total += reaching[per_class++];
	free(of_class);
	free(reaching);
	return per_class > EVALUATOR_FOLDS ? per_class : EVALUATOR_FOLDS;
}

static void sample_for_wrapper(struct plan *plan, const struct dataset *data,
			       struct dataset *sample)
{
	const struct study_settings *settings = plan->settings;
	bool wide = data->features.count > STUDY_WRAPPER_FEATURES;
	uint32_t features[STUDY_WRAPPER_FEATURES];
	size_t count;
	uint32_t *rows = folds_sample(data, share_rows(data, settings->wrapper_rows),
				      settings->seed, &count);

	if (wide)
		list_most_useful(data, STUDY_WRAPPER_FEATURES, features);
	dataset_subset(sample, data, rows, count, wide ? features : NULL, STUDY_WRAPPER_FEATURES);
	free(rows);
	study_note(
		plan->study, STUDY_SELECTION,
		"The wrapper rates a subset by %d-fold cross-validation on %zu of the training flows.",
		EVALUATOR_FOLDS, count);
	if (wide)
		study_note(plan->study, STUDY_SELECTION,
			   "It chooses among the %d features that correlate most with the class.",
			   STUDY_WRAPPER_FEATURES);
}

static bool is_slow(const struct learner *learner, const struct dataset *data)
{
	return learner->slow ||
	       (data->classes.count > STUDY_WRAPPER_CLASSES && !plan_is_favourite(learner));
}

/* Wrappers come first, as they take longest. */
static size_t list_errands(struct plan *plan, const struct dataset *data,
			   const struct dataset *sample, struct errand *errand)
{
	const struct study_settings *settings = plan->settings;
	char *skipped = NULL;
	size_t count = 0;

	for (const struct recipe *recipe = settings->recipes;
	     recipe < settings->recipes + settings->recipe_count; recipe++) {
		char *before = skipped;

		if (settings->wrap_slow || !is_slow(recipe->setup.learner, data)) {
			errand[count++] = (struct errand){ &wrapper_evaluator, recipe, sample };
			continue;
		}
		skipped = mem_printf("%s%s%s", before ?: "", before ? ", " : "",
				     recipe->setup.learner->name);
		free(before);
	}
	if (skipped)
		study_note(plan->study, STUDY_SELECTION,
			   "As in the paper, the wrapper is skipped for the slowest learners: %s. "
			   "--wrap-slow runs it for them too.",
			   skipped);
	free(skipped);
	errand[count++] = (struct errand){ &cfs_evaluator, NULL, data };
	errand[count++] = (struct errand){ &consistency_evaluator, NULL, data };
	return count;
}

static struct job holdout_job(const struct holdout *holdout, const struct recipe *recipe)
{
	return (struct job){ STUDY_SELECTION,
			     { { "selection", [FACT_EVALUATOR] = "all features" } },
			     *recipe,
			     holdout->train,
			     .test = &holdout->test };
}

/* Records one search's subset, and returns it as a subset of all the features. */
static const char *record_subset(struct plan *plan, const struct names *features,
				 const struct errand *errand, size_t s)
{
	struct fact_keys about = { { "subsets",
				     errand->wrapped ? errand->wrapped->setup.learner->name : NULL,
				     errand->evaluator->name, searches[s].name } };
	char *subset = mem_alloc(features->count + 1, 1);
	const char *kept;

	facts_add(&plan->study->facts, about, "merit", errand->found[s].merit);
	for (size_t f = 0; f < features->count; f++) {
		int at = names_find(&errand->data->features, features->name[f]);

		subset[f] = at < 0 ? SUBSET_OUT : errand->found[s].best[at];
		about.key[FACT_FEATURE] = features->name[f];
		facts_add(&plan->study->facts, about, "chosen", subset[f] == SUBSET_IN);
	}
	kept = plan_keep_subset(plan, subset);
	free(subset);
	return kept;
}

static void plan_errand(struct plan *plan, const struct holdout *holdout,
			const struct errand *errand)
{
	const struct study_settings *settings = plan->settings;

	if (errand->failure) {
		study_note(plan->study, STUDY_SELECTION, "A search with the %s failed: %s.",
			   errand->evaluator->name, errand->failure);
		plan->study->failures++;
		return;
	}
	for (size_t s = 0; s < SEARCHES; s++) {
		const char *subset = record_subset(plan, &holdout->train.data.features, errand, s);

		for (size_t r = 0; r < settings->recipe_count; r++) {
			struct job job = holdout_job(holdout, &settings->recipes[r]);

			job.about.key[FACT_EVALUATOR] = errand->evaluator->name;
			job.about.key[FACT_SEARCH] = searches[s].name;
			job.subset = subset;
			if (!errand->wrapped || errand->wrapped == &settings->recipes[r])
				plan_add(plan, job);
		}
	}
}

const char *choice_plan(struct plan *plan, const struct holdout *holdout)
{
	const struct study_settings *settings = plan->settings;
	struct errand *errand = mem_alloc(settings->recipe_count + 2, sizeof(*errand));
	struct dataset sample;
	size_t count, done = 0;
	const char *reduced;

	sample_for_wrapper(plan, &holdout->train.data, &sample);
	count = list_errands(plan, &holdout->train.data, &sample, errand);
#pragma omp parallel for schedule(dynamic)
	for (size_t i = 0; i < count; i++)
		if (run_errand(&errand[i], settings, &done, count * SEARCHES))
			errand[i].failure = mem_string(err_text());

	for (size_t r = 0; r < settings->recipe_count; r++)
		plan_add(plan, holdout_job(holdout, &settings->recipes[r]));
	for (size_t i = 0; i < count; i++)
		plan_errand(plan, holdout, &errand[(i + count - 2) % count]);
	reduced = plan_keep_subset(plan, errand[count - 2].found[0].best);
	for (size_t i = 0; i < count; i++) {
		for (size_t s = 0; s < SEARCHES; s++)
			free(errand[i].found[s].best);
		free(errand[i].failure);
	}
	dataset_free(&sample);
	free(errand);
	return reduced;
}

/* Adds the means of a query, whose rows are values of `key` and whose columns are evaluators. */
static void add_means(struct facts *facts, const char *from, const char *measure, enum fact_key key,
		      const char *experiment)
{
	struct grid grid = facts_grid(
		facts, &(struct facts_query){ from, { measure }, 1U << key, FACT_BY(EVALUATOR) });
	struct fact_keys about = { { experiment } };

	for (size_t row = 0; row < grid.rows.count; row++) {
		for (size_t column = 0; column < grid.columns.count; column++) {
			about.key[key] = grid.rows.name[row];
			about.key[FACT_EVALUATOR] = grid.columns.name[column];
			facts_add(facts, about, measure, grid_cell(&grid, row, column));
		}
	}
	grid_free(&grid);
}

void choice_summarise(struct facts *facts)
{
	add_means(facts, "selection", "accuracy", FACT_LEARNER, "selection-means");
	add_means(facts, "selection", "features", FACT_LEARNER, "selection-means");
	add_means(facts, "selection", "train_seconds", FACT_LEARNER, "selection-means");
	add_means(facts, "subsets", "chosen", FACT_FEATURE, "features");
}
