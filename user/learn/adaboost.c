/* AdaBoost.M1 (Freund and Schapire, 1996) by reweighting, over any learner. */
#include <math.h>
#include <omp.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/progress.h"
#include "learn/bayes_tables.h"
#include "learn/c45.h"
#include "learn/saved.h"

#define MAX_ROUNDS 1000
#define MAX_VOTE 1000 /* above the logarithm of any double */
#define BLOCK_ROWS 256

/* It comes first. The parameters after it go to the base learner, by name. */
#define ROUNDS_PARAM                                                              \
	{                                                                         \
		"rounds", "the most models to train", 10, 10, 1, MAX_ROUNDS, true \
	}

struct boost {
	const struct learner *base;
	size_t features;
	size_t classes;
	size_t count;
	void *member[MAX_ROUNDS];
	double vote[MAX_ROUNDS];
};

static struct boost *boost_new(const struct learner *base, const struct learner_shape *shape)
{
	struct boost *boost = mem_alloc(1, sizeof(*boost));

	boost->base = base;
	boost->features = shape->features->count;
	boost->classes = shape->classes->count;
	return boost;
}

static void free_state(void *state)
{
	struct boost *boost = state;

	for (size_t m = 0; boost && m < boost->count; m++)
		boost->base->free(boost->member[m]);
	free(boost);
}

static struct learner_setup base_setup(const struct learner *base,
				       const struct learner_setup *setup)
{
	struct learner_setup inner = learner_defaults(base, false, setup->seed);
	const struct learner_param *params = setup->learner->params;

	for (int i = 0; params[i].name; i++) {
		int at = learner_find_param(base, params[i].name);

		if (at >= 0)
			inner.param[at] = setup->param[i];
	}
	return inner;
}

/*
 * Returns the member's weighted error. If that is between 0 and a half, its mistakes get half of
 * the total weight, which stays the same.
 */
static double reweight(const struct boost *boost, const void *member, struct dataset *data)
{
	const struct learner_shape shape = { &data->features, &data->classes };
	struct learner_answer *answers = mem_resize(NULL, data->rows, sizeof(*answers));
	double wrong = 0, total = 0, error;

	learner_classify(boost->base, member, &shape, data->values, data->rows, answers);
	for (size_t row = 0; row < data->rows; row++) {
		total += data->weight[row];
		wrong += answers[row].class_id == data->label[row] ? 0 : data->weight[row];
	}
	error = wrong ? wrong / total : 0;
	for (size_t row = 0; error > 0 && error < 0.5 && row < data->rows; row++)
		data->weight[row] /=
			2 * (answers[row].class_id == data->label[row] ? 1 - error : error);
	free(answers);
	return error;
}

/* A member that is perfect or no better than a coin ends it, and is kept only as the first. */
static int run_rounds(struct boost *boost, struct dataset *data, const struct learner_setup *setup)
{
	struct learner_setup inner = base_setup(boost->base, setup);
	size_t rounds = setup->param[0];
	bool useful = true;

	for (; useful && boost->count < rounds; inner.seed++) {
		void *member = boost->base->train(data, &inner);
		double error;

		if (!member)
			return -1;
		error = reweight(boost, member, data);
		useful = error > 0 && error < 0.5;
		if (useful || !boost->count) {
			boost->vote[boost->count] = useful ? log1p(-error) - log(error) : 1;
			boost->member[boost->count++] = member;
		} else {
			boost->base->free(member);
		}
		if (!omp_get_level())
			progress_show("boosting", boost->count, rounds);
	}
	return 0;
}

static void *train(const struct learner *base, const struct dataset *data,
		   const struct learner_setup *setup)
{
	struct boost *boost =
		boost_new(base, &(struct learner_shape){ &data->features, &data->classes });
	struct dataset weighted = *data;

	weighted.weight = mem_copy(data->weight, data->rows, sizeof(*data->weight));
	if (run_rounds(boost, &weighted, setup)) {
		free_state(boost);
		boost = NULL;
	}
	free(weighted.weight);
	return boost;
}

/* A class's probability is its share of the votes. */
static void predict_block(const struct boost *boost, const double *rows, size_t count,
			  float *probabilities)
{
	struct learner_answer answers[BLOCK_ROWS];
	double total = 0;

	for (size_t m = 0; m < boost->count; m++)
		total += boost->vote[m];
	memset(probabilities, 0, count * boost->classes * sizeof(*probabilities));
	for (size_t m = 0; m < boost->count; m++) {
		float share = boost->vote[m] / total;

		learner_classify_batch(boost->base, boost->member[m], boost->classes, rows, count,
				       answers);
		for (size_t i = 0; i < count; i++)
			probabilities[i * boost->classes + answers[i].class_id] += share;
	}
}

static void predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct boost *boost = state;

	if (boost->count == 1) {
		boost->base->predict(boost->member[0], rows, count, probabilities);
		return;
	}
	for (size_t first = 0; first < count; first += BLOCK_ROWS)
		predict_block(boost, rows + first * boost->features, MIN(BLOCK_ROWS, count - first),
			      probabilities + first * boost->classes);
}

static json_t *save(const void *state)
{
	const struct boost *boost = state;
	json_t *members = json_array();

	for (size_t m = 0; m < boost->count; m++)
		json_array_append_new(members, json_pack("{sfso}", "vote", boost->vote[m], "state",
							 boost->base->save(boost->member[m])));
	return json_pack("{so}", "members", members);
}

static void *load(const struct learner *base, const json_t *saved,
		  const struct learner_shape *shape)
{
	const json_t *members = saved_get_list(saved, "members", 1, MAX_ROUNDS);
	struct boost *boost = members ? boost_new(base, shape) : NULL;

	for (size_t m = 0; boost && m < json_array_size(members); m = ++boost->count) {
		const json_t *member = json_array_get(members, m);

		if (!saved_get_real(member, "vote", DBL_MIN, MAX_VOTE, &boost->vote[m]))
			boost->member[m] = base->load(json_object_get(member, "state"), shape);
		if (!boost->member[m]) {
			err_prefix("member %zu", m + 1);
			free_state(boost);
			return NULL;
		}
	}
	return boost;
}

static void describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct boost *boost = state;

	for (size_t m = 0; m < boost->count; m++) {
		fprintf(out, "%sround %zu, with a vote of %.3f:\n\n", m ? "\n" : "", m + 1,
			boost->vote[m]);
		boost->base->describe(boost->member[m], shape, out);
	}
}

/* Follows the first member that agrees with the vote. */
static void explain(const void *state, const struct learner_shape *shape, const double *row,
		    FILE *out)
{
	const struct boost *boost = state;
	float probabilities[DATASET_MAX_CLASSES];
	size_t agreeing = 0, first = 0;
	struct learner_answer own;
	int32_t answer;

	predict(boost, row, 1, probabilities);
	answer = learner_likeliest(probabilities, boost->classes).class_id;
	for (size_t m = 0; m < boost->count; m++) {
		learner_classify_batch(boost->base, boost->member[m], boost->classes, row, 1, &own);
		if (own.class_id == answer && !agreeing++)
			first = m;
	}
	fprintf(out, "%zu of %zu rounds agree; in round %zu: ", agreeing, boost->count, first + 1);
	boost->base->explain(boost->member[first], shape, row, out);
}

static void *train_c45(const struct dataset *data, const struct learner_setup *setup)
{
	return train(&c45_learner, data, setup);
}

static void *load_c45(const json_t *saved, const struct learner_shape *shape)
{
	return load(&c45_learner, saved, shape);
}

const struct learner adaboost_c45_learner = {
	.name = "adaboost-c45",
	.summary = "AdaBoost.M1 over C4.5",
	.params = (const struct learner_param[]){ ROUNDS_PARAM, C45_PARAMS, { NULL } },
	.slow = true,
	.train = train_c45,
	.predict = predict,
	.save = save,
	.load = load_c45,
	.describe = describe,
	.explain = explain,
	.free = free_state,
};

static void *train_nbd(const struct dataset *data, const struct learner_setup *setup)
{
	return train(&nbd_learner, data, setup);
}

static void *load_nbd(const json_t *saved, const struct learner_shape *shape)
{
	return load(&nbd_learner, saved, shape);
}

const struct learner adaboost_nbd_learner = {
	.name = "adaboost-nbd",
	.summary = "AdaBoost.M1 over nbd",
	.params = (const struct learner_param[]){ ROUNDS_PARAM, BAYES_ALPHA_PARAM(1, 1), { NULL } },
	.slow = true,
	.train = train_nbd,
	.predict = predict,
	.save = save,
	.load = load_nbd,
	.describe = describe,
	.free = free_state,
};
