#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/progress.h"
#include "learn/platt.h"
#include "learn/svm.h"

/* 400 MB: 1,000 classes of 200 features, or 200 classes of 4,096. */
#define TERMS_MAX 100000000

/* A trained machine: its weights at degree 1, or else each point's beta, and then its bias. */
struct pair {
	size_t a;
	size_t b;
	float *terms;
};

static void train_pair(struct pair *pair, const struct svm *svm, const struct points *points,
		       const struct smo_settings *settings)
{
	bool linear = svm->kernel.degree == 1;
	struct smo_machine machine;
	struct platt line;
	size_t count;

	smo_train(&machine, points, svm->class_id[pair->a], svm->class_id[pair->b], settings);
	line = svm->calibrated ? platt_fit(&machine, points) : (struct platt){ 1, 0 };
	count = linear ? points->features : machine.count;
	pair->terms = mem_alloc(count + 1, sizeof(*pair->terms));
	for (size_t i = 0; i < count; i++)
		pair->terms[i] = line.slope * (linear ? machine.weights : machine.beta)[i];
	pair->terms[count] = line.slope * machine.bias + line.intercept;
	smo_free(&machine);
}

/* Lists the points of a pair, in the order of its terms, and returns their number. */
static size_t list_points(const struct pair *pair, const struct svm *svm,
			  const struct points *points, uint32_t *listed)
{
	int32_t sides[] = { svm->class_id[pair->a], svm->class_id[pair->b] };
	size_t count = 0;

	for (size_t s = 0; s < ARRAY_SIZE(sides); s++)
		for (size_t p = points->first[sides[s]]; p < points->first[sides[s] + 1]; p++)
			listed[count++] = p;
	return count;
}

static void keep_vectors(struct svm *svm, const struct points *points, const bool *supports)
{
	size_t bytes = points->features * sizeof(float);
	size_t kept = 0;

	svm->vectors = mem_alloc(points->count, bytes);
	for (size_t k = 0; k < svm->known; k++) {
		const size_t *first = &points->first[svm->class_id[k]];

		for (size_t p = first[0]; p < first[1]; p++)
			if (supports[p])
				memcpy(svm->vectors + kept++ * points->features,
				       points_at(points, p), bytes);
		svm->first[k + 1] = kept;
	}
	svm->vectors = mem_resize(svm->vectors, kept, bytes);
}

/* Keeps the points that support any machine, and drops the others' terms from every pair. */
static void keep_support(struct svm *svm, const struct points *points, struct pair *pairs,
			 size_t pair_count)
{
	uint32_t *listed = mem_alloc(points->count, sizeof(*listed));
	bool *supports = mem_alloc(points->count, sizeof(*supports));

	for (struct pair *pair = pairs; pair < pairs + pair_count; pair++) {
		size_t count = list_points(pair, svm, points, listed);

		for (size_t i = 0; i < count; i++)
			supports[listed[i]] |= pair->terms[i] != 0;
	}
	keep_vectors(svm, points, supports);
	for (struct pair *pair = pairs; pair < pairs + pair_count; pair++) {
		size_t count = list_points(pair, svm, points, listed), kept = 0;

		for (size_t i = 0; i <= count; i++)
			if (i == count || supports[listed[i]])
				pair->terms[kept++] = pair->terms[i];
	}
	free(supports);
	free(listed);
}

/* Moves the pairs' terms to the state. */
static int join_terms(struct svm *svm, struct pair *pairs, size_t pair_count)
{
	float *to = svm->coefficients = mem_alloc(svm_all_terms(svm), sizeof(float));
	bool finite = true;

	for (struct pair *pair = pairs; pair < pairs + pair_count; pair++) {
		for (size_t i = 0; i < svm_terms(svm, pair->a, pair->b); i++)
			finite &= isfinite(*to++ = pair->terms[i]);
		free(pair->terms);
	}
	return finite ? 0 : err_set("svm: the kernel's values overflow; lower `degree` or `c`");
}

static void list_known_classes(struct svm *svm, const struct points *points)
{
	svm->class_id = mem_alloc(points->classes, sizeof(*svm->class_id));
	svm->first = mem_alloc(points->classes + 1, sizeof(*svm->first));
	for (size_t c = 0; c < points->classes; c++)
		if (points->first[c + 1] > points->first[c])
			svm->class_id[svm->known++] = c;
}

int svm_train(struct svm *svm, const struct points *points, const struct smo_settings *settings)
{
	size_t pair_count = 0, done = 0;
	struct pair *pairs;
	int result;

	list_known_classes(svm, points);
	if (svm_all_terms(svm) > TERMS_MAX)
		return err_set(
			"svm: %zu classes of %zu features need over %d weights; use fewer, or mlp",
			svm->known, points->features, TERMS_MAX);
	pairs = mem_alloc(svm->known * svm->known / 2, sizeof(*pairs));
	for (size_t a = 0; a < svm->known; a++)
		for (size_t b = a + 1; b < svm->known; b++)
			pairs[pair_count++] = (struct pair){ a, b };

#pragma omp parallel for schedule(dynamic) if (points->count > POINTS_WORTH_THREADS)
	for (size_t i = 0; i < pair_count; i++) {
		train_pair(&pairs[i], svm, points, settings);
		progress_show("training svm", __atomic_add_fetch(&done, 1, __ATOMIC_RELAXED),
			      pair_count);
	}
	if (svm->kernel.degree > 1)
		keep_support(svm, points, pairs, pair_count);
	result = join_terms(svm, pairs, pair_count);
	free(pairs);
	return result;
}
