#include "study/study.h"

#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/progress.h"
#include "eval/staged.h"
#include "select/evaluator.h"
#include "study/choice.h"

#define HOLDOUT_PARTS 3
#define TIMEOUTS 3

static const uint32_t timeouts_s[TIMEOUTS] = { 60, 600, 1800 };
static const uint32_t stages[] = { 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, FLOW_EARLY_SEGMENTS };
static const uint32_t rbf_units[] = { 5, 10, 20, 50, 100, 200, 500 };

/* A sample of flows, divided for cross-validation. */
struct sample {
	struct input_data flows;
	struct folds folds;
};

/* What the jobs borrow. */
struct material {
	struct sample sample;	/* from captures, with its stages */
	struct holdout sampled; /* the same flows */
	struct holdout whole;	/* all flows to train on, and a sample to test on */
	struct sample of_timeout[TIMEOUTS];
};

void study_take_note(struct study *study, enum study_topic topic, char *text)
{
	names_add(&study->notes[topic], text);
	free(text);
}

static struct input_data finished_flows(const struct sample *sample)
{
	return (struct input_data){ sample->flows.data };
}

static int split(struct holdout *holdout, const struct dataset *data,
		 const struct study_settings *settings)
{
	struct folds thirds;

	if (folds_make(&thirds, data, HOLDOUT_PARTS, settings->by_group, settings->seed))
		return -1;
	staged_split(&(struct input_data){ *data }, &thirds, 0, &holdout->train, &holdout->test);
	folds_free(&thirds);
	return 0;
}

static int draw_sample(struct sample *sample, const struct study_settings *settings)
{
	staged_sample(&sample->flows, settings->per_class, settings->seed);
	return folds_make(&sample->folds, &sample->flows.data, settings->folds, settings->by_group,
			  settings->seed);
}

static void count_classes(struct facts *facts, const struct dataset *data, const char *measure)
{
	size_t *rows = mem_alloc(data->classes.count, sizeof(*rows));

	for (size_t row = 0; row < data->rows; row++)
		rows[data->label[row]]++;
	for (size_t c = 0; c < data->classes.count; c++)
		facts_add(facts,
			  (struct fact_keys){ { "data", [FACT_CLASS] = data->classes.name[c] } },
			  measure, rows[c]);
	free(rows);
}

static void note_method(struct study *study, const struct study_settings *settings, size_t rows,
			const struct material *material)
{
	const struct input *input = settings->input;
	const struct dataset *data = &material->sample.flows.data;
	size_t sources = input->table_count ?: input->capture_count;

	study_note(study, STUDY_METHOD,
		   "The input, %s%s, has %zu labelled flows of %zu classes, with %zu features.",
		   input->table_count ? input->tables[0] : input->captures[0],
		   sources > 1 ? " and more" : "", rows, data->classes.count, data->features.count);
	study_note(study, STUDY_METHOD,
		   "The study samples up to %u flows a class%s, which makes %zu, with seed %llu.",
		   settings->per_class,
		   settings->per_class == STUDY_PER_CLASS ? ", as the paper does" : "", data->rows,
		   (unsigned long long)settings->seed);
	study_note(study, STUDY_METHOD,
		   "Learners start from %s settings. Times are processor time on one thread.",
		   settings->paper ? "the paper's" : "flowbpf's default");
	study_note(
		study, STUDY_METHOD,
		settings->by_group
			? "Each capture is kept whole, on one side of every test."
			: "Flows are held out at random, as in the paper. That flatters, since flows of "
			  "one capture are alike; --by-capture holds out whole captures.");
	study_note(
		study, STUDY_LEARNERS,
		"Each learner gets every feature, in %u-fold cross-validation. Precision and recall "
		"are means over the classes.",
		material->sample.folds.count);
	study_note(
		study, STUDY_SELECTION,
		"Features are chosen, and learners trained, on %zu flows. They are tested on the "
		"other %zu, which selection never sees.",
		material->sampled.train.data.rows, material->sampled.test.data.rows);
}

static int load(struct study *study, const struct study_settings *settings,
		struct material *material)
{
	const struct input_request request = { .stages = stages,
					       .stage_count = settings->input->table_count
								      ? 0
								      : ARRAY_SIZE(stages) };
	const struct dataset *data = &material->sample.flows.data;
	size_t rows;

	if (input_load(settings->input, &request, &material->sample.flows))
		return -1;
	if (data->classes.count < 2)
		return err_set(
			"every flow is of class '%s', so there is nothing to study; add flows "
			"of another",
			data->classes.name[0]);
	rows = data->rows;
	count_classes(&study->facts, data, "flows");
	if (split(&material->whole, data, settings) || draw_sample(&material->sample, settings) ||
	    split(&material->sampled, data, settings))
		return -1;
	staged_sample(&material->whole.test, settings->per_class, settings->seed);
	count_classes(&study->facts, data, "sampled");
	note_method(study, settings, rows, material);
	return 0;
}

static void plan_learners(struct plan *plan, const struct sample *sample)
{
	for (size_t r = 0; r < plan->settings->recipe_count; r++)
		plan_add(plan, (struct job){ STUDY_LEARNERS,
					     { { "learners" } },
					     plan->settings->recipes[r],
					     finished_flows(sample),
					     &sample->folds,
					     .class_experiment = "classes" });
}

/*
 * Adds the job for each learner that meets every setting. If it has a stage, that is `at`. Only the
 * first learner reports on classes.
 */
static void plan_setting(struct plan *plan, struct job job, size_t setting)
{
	const struct study_settings *settings = plan->settings;

	job.about.key[FACT_SETTING] = facts_setting(&plan->study->facts, setting);
	for (size_t r = 0; r < settings->recipe_count; r++) {
		if (!settings->vary_all && !plan_is_favourite(settings->recipes[r].setup.learner))
			continue;
		job.recipe = settings->recipes[r];
		job.recipe.stage_count = job.train.stage_count;
		job.recipe.at[0] = job.train.stage_count ? setting : 0;
		plan_add(plan, job);
		job.class_experiment = NULL;
	}
}

static size_t largest_class(const struct dataset *data)
{
	size_t *rows = mem_alloc(data->classes.count, sizeof(*rows)), most = 0;

	for (size_t row = 0; row < data->rows; row++)
		if (++rows[data->label[row]] > most)
			most++;
	free(rows);
	return most;
}

/* 3, 10, 30, 100 and so on, and then all there is. */
static void plan_sizes(struct plan *plan, const struct holdout *whole)
{
	struct job job = {
		STUDY_SIZE, { { "size" } }, .train = whole->train, .test = &whole->test
	};
	size_t most = largest_class(&whole->train.data);

	for (size_t size = 3; job.per_class < most; size = size % 3 ? size * 3 : size / 3 * 10) {
		job.per_class = 3 * size < 2 * most ? size : most;
		plan_setting(plan, job, job.per_class);
	}
	study_note(
		plan->study, STUDY_SIZE,
		"Training flows are drawn from two thirds of the whole input, and a class with too few "
		"gives all that it has. Every size is tested on the same %zu flows of the other third.",
		whole->test.data.rows);
}

static int plan_timeouts(struct plan *plan, struct sample *samples)
{
	const struct study_settings *settings = plan->settings;

	if (settings->input->table_count || !input_can_reread(settings->input)) {
		study_note(
			plan->study, STUDY_TIMEOUT,
			"Not measured: this meters the packets again, so it needs captures (--pcap), and no input from a pipe.");
		return 0;
	}
	for (size_t t = 0; t < TIMEOUTS; t++) {
		const struct input_request request = { .timeout_us = timeouts_s[t] * US_PER_SECOND,
						       .quiet = true };
		struct job job = { STUDY_TIMEOUT,
				   { { "timeout" } },
				   .folds = &samples[t].folds,
				   .class_experiment = "timeout-classes" };

		if (input_load(settings->input, &request, &samples[t].flows))
			return err_prefix("with a timeout of %u s", timeouts_s[t]);
		job.about.key[FACT_SETTING] = facts_setting(&plan->study->facts, timeouts_s[t]);
		facts_add(&plan->study->facts, job.about, "flows", samples[t].flows.data.rows);
		if (draw_sample(&samples[t], settings))
			return err_prefix("with a timeout of %u s", timeouts_s[t]);
		job.train = samples[t].flows;
		plan_setting(plan, job, timeouts_s[t]);
	}
	study_note(plan->study, STUDY_TIMEOUT,
		   "For each timeout the captures are metered, sampled and cross-validated anew.");
	return 0;
}

static void plan_rbf(struct plan *plan, const struct holdout *holdout, const char *reduced)
{
	const struct study_settings *settings = plan->settings;
	struct job job = {
		STUDY_RBF, { { "rbf" } }, .train = holdout->train, .test = &holdout->test
	};
	int units = learner_find_param(&rbf_learner, "units");

	for (size_t r = 0; r < settings->recipe_count; r++)
		if (settings->recipes[r].setup.learner == &rbf_learner)
			job.recipe = settings->recipes[r];
	if (!job.recipe.setup.learner) {
		study_note(plan->study, STUDY_RBF, "Not measured: --algo leaves out rbf.");
		return;
	}
	for (size_t u = 0; u < ARRAY_SIZE(rbf_units); u++) {
		if (u && rbf_units[u] > holdout->train.data.rows)
			break;
		job.recipe.setup.param[units] = rbf_units[u];
		job.about.key[FACT_SETTING] = facts_setting(&plan->study->facts, rbf_units[u]);
		for (int narrow = 0; narrow < 2; narrow++) {
			job.about.key[FACT_EVALUATOR] =
				narrow ? cfs_evaluator.name : "all features";
			job.subset = narrow ? reduced : NULL;
			plan_add(plan, job);
		}
	}
	study_note(
		plan->study, STUDY_RBF,
		"The reduced set is the %zu of %zu features that CFS chose with forward best-first "
		"search. Training and test flows are those of feature selection.",
		subset_size(reduced), strlen(reduced));
}

static void plan_stages(struct plan *plan, struct job job, const struct input_data *flows)
{
	job.train.stage_count = 1;
	for (size_t s = 0; s < flows->stage_count; s++) {
		job.train.stage = &flows->stage[s];
		if (flows->stage[s].data.rows >= job.folds->count)
			plan_setting(plan, job, stages[s]);
	}
	study_note(
		plan->study, STUDY_PACKETS,
		"Each flow is judged as it stood at its Nth packet with payload, as by --at N, or as "
		"it ended if that was sooner.");
}

/* A table shows a flow's first packets only through the columns size1, size2 and so on. */
static void plan_size_columns(struct plan *plan, struct job job)
{
	const struct names *features = &job.train.data.features;
	char *subset = subset_new(features->count, false);
	size_t seen = 0;

	subset_flip(subset, names_find(features, "protocol"));
	for (;; seen++) {
		char *name = mem_printf("size%zu", seen + 1);
		int column = names_find(features, name);

		free(name);
		if (column < 0)
			break;
		subset_flip(subset, column);
		job.subset = plan_keep_subset(plan, subset);
		plan_setting(plan, job, seen + 1);
	}
	free(subset);
	study_note(
		plan->study, STUDY_PACKETS,
		seen ? "Each flow is judged by its protocol and the sizes of its first N packets with "
		       "payload, which is all that a table tells of them."
		     : "Not measured: this needs captures (--pcap), or a table with the columns size1, "
		       "size2 and so on.");
}

static int plan_all(struct plan *plan, struct material *material)
{
	const struct sample *sample = &material->sample;
	const struct job packets = { STUDY_PACKETS,
				     { { "packets" } },
				     .train = finished_flows(sample),
				     .folds = &sample->folds };

	plan_learners(plan, sample);
	plan_sizes(plan, &material->whole);
	if (plan_timeouts(plan, material->of_timeout))
		return -1;
	plan_rbf(plan, &material->sampled, choice_plan(plan, &material->sampled));
	if (sample->flows.stage_count)
		plan_stages(plan, packets, &sample->flows);
	else
		plan_size_columns(plan, packets);
	return 0;
}

static void sample_free(struct sample *sample)
{
	input_data_free(&sample->flows);
	folds_free(&sample->folds);
}

static void holdout_free(struct holdout *holdout)
{
	input_data_free(&holdout->train);
	input_data_free(&holdout->test);
}

int study_run(struct study *study, const struct study_settings *settings)
{
	struct plan plan = { study, settings };
	struct material material = { 0 };
	int result;

	*study = (struct study){ 0 };
	result = load(study, settings, &material) ?: plan_all(&plan, &material);
	if (!result) {
		plan_run(&plan);
		choice_summarise(&study->facts);
	}
	progress_clear();
	plan_free(&plan);
	sample_free(&material.sample);
	holdout_free(&material.sampled);
	holdout_free(&material.whole);
	for (size_t t = 0; t < TIMEOUTS; t++)
		sample_free(&material.of_timeout[t]);
	return result;
}

void study_free(struct study *study)
{
	facts_free(&study->facts);
	for (int topic = 0; topic < STUDY_TOPICS; topic++)
		names_free(&study->notes[topic]);
}
