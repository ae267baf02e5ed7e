#include "classify/classifier.h"

#include <omp.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/model_text.h"
#include "meter/feature.h"

#define BLOCK_RECORDS 256
#define BLOCK_THREADS 2 /* no caller brings more blocks at a time */

/* The model's features that one stage reads, so that no others are computed. */
struct reading {
	size_t count;
	struct wanted {
		const struct feature *feature;
		size_t column;
	} * wanted;
};

struct classifier {
	const struct model *model;
	struct reading reading[FLOW_EARLY_SEGMENTS + 1]; /* by stage, then for finished flows */
};

static void plan_reading(struct reading *reading, const struct model *model, size_t stage)
{
	const struct tree *tree = model_tree(model, stage);
	bool *tested = mem_alloc(model->features.count, sizeof(*tested));

	for (uint32_t at = 0; tree && at < tree->count; at++)
		tested[tree->node[at].feature] |= !tree_is_leaf(tree, at);
	reading->wanted = mem_alloc(model->features.count, sizeof(*reading->wanted));
	for (size_t f = 0; f < model->features.count; f++)
		if (!tree || tested[f])
			reading->wanted[reading->count++] =
				(struct wanted){ feature_find(model->features.name[f]), f };
	free(tested);
}

struct classifier *classifier_new(const struct model *model)
{
	struct classifier *classifier;

	for (size_t f = 0; f < model->features.count; f++) {
		if (!feature_find(model->features.name[f])) {
			err_set("the model needs the feature '%s', which flows lack; use it on tables, or train with --features",
				model->features.name[f]);
			return NULL;
		}
	}
	classifier = mem_alloc(1, sizeof(*classifier));
	classifier->model = model;
	for (size_t stage = 0; stage <= model->stage_count; stage++)
		plan_reading(&classifier->reading[stage], model, stage);
	return classifier;
}

void classifier_free(struct classifier *classifier)
{
	for (size_t stage = 0; classifier && stage < ARRAY_SIZE(classifier->reading); stage++)
		free(classifier->reading[stage].wanted);
	free(classifier);
}

/* False if the record did not live to see the stage. */
static bool fill_row(const struct classifier *classifier, size_t stage, const struct record *record,
		     double *row)
{
	const struct reading *reading = &classifier->reading[stage];
	const struct flow *flow = &record->flow;

	if (stage < classifier->model->stage_count) {
		if (stage >= record->stage_count)
			return false;
		flow = &record->stage[stage];
	}
	for (size_t i = 0; i < reading->count; i++)
		row[reading->wanted[i].column] = feature_value(reading->wanted[i].feature, flow);
	return true;
}

static void answer_block(const struct classifier *classifier, const struct record *records,
			 size_t count, struct model_answer *answers)
{
	const struct model *model = classifier->model;
	size_t width = model->features.count;
	double *rows = mem_alloc(count * width, sizeof(*rows));
	struct model_answer given[BLOCK_RECORDS];
	uint32_t asked[BLOCK_RECORDS];

	for (size_t i = 0; i < count; i++)
		answers[i] = (struct model_answer){ .stage = model->stage_count };
	for (size_t stage = 0; stage <= model->stage_count; stage++) {
		size_t waiting = 0;

		for (size_t i = 0; i < count; i++)
			if (answers[i].stage >= stage &&
			    fill_row(classifier, stage, &records[i], rows + waiting * width))
				asked[waiting++] = i;
		model_ask(model, stage, rows, waiting, given);
		for (size_t i = 0; i < waiting; i++)
			if (given[i].stage == stage)
				answers[asked[i]] = given[i];
	}
	free(rows);
}

void classifier_run(const struct classifier *classifier, const struct record *records, size_t count,
		    struct record_answer *answers)
{
	const struct model *model = classifier->model;

#pragma omp parallel for num_threads(MIN(omp_get_max_threads(), BLOCK_THREADS)) if (count > \
										    BLOCK_RECORDS)
	for (size_t first = 0; first < count; first += BLOCK_RECORDS) {
		size_t block = MIN(BLOCK_RECORDS, count - first);
		struct model_answer given[BLOCK_RECORDS];

		answer_block(classifier, records + first, block, given);
		for (size_t i = 0; i < block; i++)
			answers[first + i] =
				(struct record_answer){ model_class_name(model, given[i].class_id),
							given[i].confidence };
	}
}

char *classifier_explain(const struct classifier *classifier, const struct record *record)
{
	double *row = mem_alloc(classifier->model->features.count, sizeof(*row));
	struct model_answer answer;
	char *text;

	answer_block(classifier, record, 1, &answer);
	fill_row(classifier, answer.stage, record, row);
	text = model_text_explain(classifier->model, answer.stage, row);
	free(row);
	return text;
}
