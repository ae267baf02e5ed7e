/* k nearest neighbours by Euclidean distance (Aha, Kibler and Albert, 1991). */
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/neighbours.h"
#include "learn/saved.h"
#include "learn/vector.h"

#define K_MAX 1000

enum {
	PARAM_K,
	PARAM_LOG,
};

static const struct learner_param params[] = {
	[PARAM_K] = { "k", "neighbours that vote", 1, 1, 1, K_MAX, true },
	[PARAM_LOG] = SCALER_PARAM,
	{ 0 },
};

struct knn {
	struct scaler scaler;
	size_t classes;
	size_t k;
	struct neighbours index;
	/* For each point, as in struct points. */
	int32_t *label;
	int32_t *copies;
	float *weight;
};

static void knn_free(void *state)
{
	struct knn *knn = state;

	if (!knn)
		return;
	scaler_free(&knn->scaler);
	neighbours_free(&knn->index);
	free(knn->label);
	free(knn->copies);
	free(knn->weight);
	free(knn);
}

static void keep_points(struct knn *knn, const struct points *points)
{
	size_t bytes = points->features * sizeof(float);
	uint32_t *order = neighbours_order(points);
	float *values = mem_alloc_aligned(points->count, bytes);

	knn->label = mem_alloc(points->count, sizeof(*knn->label));
	knn->copies = mem_alloc(points->count, sizeof(*knn->copies));
	knn->weight = mem_alloc(points->count, sizeof(*knn->weight));
	for (size_t i = 0; i < points->count; i++) {
		memcpy(values + i * points->features, points_at(points, order[i]), bytes);
		knn->label[i] = points->label[order[i]];
		knn->copies[i] = points->copies[order[i]];
		knn->weight[i] = MAX(points->weight[order[i]] * points->rows / points->total_weight,
				     FLT_MIN);
	}
	neighbours_init(&knn->index, values, points->count, points->features);
	free(values);
	free(order);
}

static void *knn_train(const struct dataset *data, const struct learner_setup *setup)
{
	struct knn knn = { .classes = data->classes.count, .k = setup->param[PARAM_K] };
	struct points points;

	if (points_make(&points, &knn.scaler, data,
			setup->param[PARAM_LOG] ? SCALER_LOG : SCALER_RANGE))
		return NULL;
	keep_points(&knn, &points);
	points_free(&points);
	return mem_copy(&knn, 1, sizeof(knn));
}

/* The k nearest rows vote with their weights, and so do the rows that tie with the last. */
static void vote(const struct knn *knn, const struct neighbour_list *found, float *shares)
{
	size_t voters = 0, rows = 0;
	double total = 0;

	for (; voters < found->count; voters++) {
		const struct neighbour *next = &found->item[voters];

		if (rows >= knn->k && next->distance > next[-1].distance)
			break;
		rows += knn->copies[next->point];
		total += knn->weight[next->point];
	}
	memset(shares, 0, knn->classes * sizeof(*shares));
	for (const struct neighbour *voter = found->item; voters--; voter++) {
		float *share = &shares[knn->label[voter->point]];

		*share = MIN(*share + knn->weight[voter->point] / total, 1);
	}
}

static void knn_predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct knn *knn = state;
	size_t features = knn->scaler.features;
	float *block = mem_alloc_aligned(features + 1, SCALER_BLOCK * sizeof(*block));
	float *query = mem_alloc(features, sizeof(*query));
	struct neighbour_list found = { 0 };

	for (size_t first = 0; first < count; first += SCALER_BLOCK) {
		size_t some = MIN(SCALER_BLOCK, count - first);

		scaler_apply(&knn->scaler, rows + first * features, some, block);
		for (size_t i = 0; i < some; i++) {
			for (size_t f = 0; f < features; f++)
				query[f] = block[f * vector_width(some) + i];
			neighbours_find(&knn->index, query, knn->k, &found);
			vote(knn, &found, probabilities + (first + i) * knn->classes);
		}
	}
	free(found.item);
	free(query);
	free(block);
}

static json_t *knn_save(const void *state)
{
	const struct knn *knn = state;
	float *values = neighbours_values(&knn->index);
	size_t count = knn->index.count;
	json_t *saved = json_object();

	scaler_save(&knn->scaler, saved);
	saved_put_int(saved, "k", knn->k);
	saved_put_int(saved, "points", count);
	saved_put_ints(saved, "label", knn->label, count);
	saved_put_ints(saved, "copies", knn->copies, count);
	saved_put_floats(saved, "weight", knn->weight, count);
	saved_put_floats(saved, "values", values, count * knn->scaler.features);
	free(values);
	return saved;
}

static int read_state(struct knn *knn, const json_t *saved, size_t features)
{
	size_t count;
	float *values;

	if (scaler_load(&knn->scaler, saved, features) ||
	    saved_get_size(saved, "k", 1, K_MAX, &knn->k) ||
	    saved_get_size(saved, "points", 1, INT32_MAX, &count))
		return -1;
	knn->label = saved_get_ints(saved, "label", count, 0, knn->classes - 1);
	knn->copies = saved_get_ints(saved, "copies", count, 1, INT32_MAX);
	knn->weight = saved_get_floats(saved, "weight", count, FLT_MIN, FLT_MAX);
	if (!knn->label || !knn->copies || !knn->weight)
		return -1;
	values = saved_get_floats(saved, "values", count * features, -SCALER_LIMIT, SCALER_LIMIT);
	if (!values)
		return -1;
	neighbours_init(&knn->index, values, count, features);
	free(values);
	return 0;
}

static void *knn_load(const json_t *saved, const struct learner_shape *shape)
{
	struct knn *knn = mem_alloc(1, sizeof(*knn));

	knn->classes = shape->classes->count;
	if (!read_state(knn, saved, shape->features->count))
		return knn;
	knn_free(knn);
	return NULL;
}

static void knn_describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct knn *knn = state;
	size_t *rows = mem_alloc(knn->classes, sizeof(*rows));

	fprintf(out, "The nearest %zu of %zu distinct training rows.\n", knn->k, knn->index.count);
	scaler_describe(&knn->scaler, out);
	for (size_t i = 0; i < knn->index.count; i++)
		rows[knn->label[i]] += knn->copies[i];
	for (size_t c = 0; c < knn->classes; c++)
		fprintf(out, "%s: %zu rows\n", shape->classes->name[c], rows[c]);
	free(rows);
}

const struct learner knn_learner = {
	.name = "knn",
	.summary = "k nearest neighbours, exact",
	.params = params,
	.slow = true,
	.train = knn_train,
	.predict = knn_predict,
	.save = knn_save,
	.load = knn_load,
	.describe = knn_describe,
	.free = knn_free,
};
