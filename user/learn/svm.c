/* Support vector machines with a polynomial kernel, one for each pair of classes. */
#include "learn/svm.h"

#include <string.h>

#include "base/mem.h"
#include "learn/saved.h"
#include "learn/vector.h"

#define DEGREE_MAX 5

enum {
	PARAM_C,
	PARAM_DEGREE,
	PARAM_OFFSET,
	PARAM_TOLERANCE,
	PARAM_CALIBRATE,
	PARAM_LOG,
};

static const struct learner_param params[] = {
	[PARAM_C] = { "c", "the cost of a margin error", 1, 1, 1e-6, 1e6 },
	[PARAM_DEGREE] = { "degree", "of the polynomial kernel", 1, 1, 1, DEGREE_MAX, true },
	[PARAM_OFFSET] = { "offset", "the kernel's constant, which brings in lower degrees", 1, 0,
			   0, 1000 },
	[PARAM_TOLERANCE] = { "tolerance", "stops within this share of the optimum", 0.01, 1e-5, 0,
			      1 },
	[PARAM_CALIBRATE] = { "calibrate", "1 fits probabilities, 0 counts votes", 1, 0, 0, 1,
			      true },
	[PARAM_LOG] = SCALER_PARAM,
	{ 0 },
};

static void svm_free(void *state)
{
	struct svm *svm = state;

	if (!svm)
		return;
	scaler_free(&svm->blocks.scaler);
	free(svm->class_id);
	free(svm->first);
	free(svm->vectors);
	free(svm->coefficients);
	free(svm);
}

/* The outputs of the machines that set class `a` against each later one. Returns the next terms. */
static const float *linear_outputs(const struct svm *svm, size_t a, const float *terms,
				   const float *block, size_t width, float *outputs)
{
	struct vector_view machines =
		vector_matrix(terms, svm->known - a - 1, svm_terms(svm, 0, 0));

	vector_product(outputs, machines, block, width);
	return terms + machines.rows * machines.columns;
}

/* As linear_outputs(), from a line of kernel values for each support vector. */
static const float *kernel_outputs(const struct svm *svm, size_t a, const float *terms,
				   const float *kernel, size_t width, float *outputs)
{
	for (size_t b = a + 1; b < svm->known; b++, outputs += width) {
		size_t of_a = svm->first[a + 1] - svm->first[a];
		size_t of_b = svm->first[b + 1] - svm->first[b];
		float sum[SCALER_BLOCK];

		vector_product(outputs, vector_matrix(terms, 1, of_a),
			       kernel + svm->first[a] * width, width);
		vector_product(sum, vector_matrix(terms + of_a, 1, of_b),
			       kernel + svm->first[b] * width, width);
		terms += of_a + of_b + 1;
		for (size_t i = 0; i < width; i++)
			outputs[i] += sum[i] + terms[-1];
	}
	return terms;
}

/*
 * Calibrated, a class has a probability of 1 / (1 + the sum of the odds against it), as in Price,
 * Knerr, Personnaz and Dreyfus (1995). Otherwise it has its share of the votes.
 */
static void score(const void *state, const float *block, size_t width, float *scratch,
		  float *scores)
{
	const struct svm *svm = state;
	size_t known = svm->known, vectors = svm->first[known];
	float *tally = scratch, *outputs = tally + known * width, *kernel = outputs + known * width;
	const float *terms = svm->coefficients;
	bool linear = svm->kernel.degree == 1;

	if (!linear)
		smo_kernel_values(&svm->kernel, kernel,
				  vector_matrix(svm->vectors, vectors, svm->blocks.scaler.features),
				  block, width);
	memset(tally, 0, known * width * sizeof(*tally));
	memset(scores, 0, svm->blocks.classes * width * sizeof(*scores));
	for (size_t a = 0; a < known; a++, tally += width) {
		float *own = scores + svm->class_id[a] * width;

		terms = linear ? linear_outputs(svm, a, terms, block, width, outputs)
			       : kernel_outputs(svm, a, terms, kernel, width, outputs);
		if (svm->calibrated) {
			vector_add_odds(tally, outputs, known - a - 1, width);
#pragma omp simd
			for (size_t i = 0; i < width; i++)
				own[i] = 1 / (1 + tally[i]);
		} else {
			vector_add_votes(tally, outputs, known - a - 1, width);
			vector_add(own, tally, 1, width);
		}
	}
	for (size_t i = 0; known == 1 && i < width; i++)
		scores[svm->class_id[0] * width + i] = 1;
}

/* Readies a state that was trained or loaded, or frees one that `failed`. */
static void *finish(struct svm *svm, int failed)
{
	if (failed) {
		svm_free(svm);
		return NULL;
	}
	svm->blocks.scratch_lines = 2 * svm->known + svm->first[svm->known];
	svm->blocks.score = score;
	return svm;
}

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	const double *param = setup->param;
	struct svm *svm = mem_alloc(1, sizeof(*svm));
	struct points points;
	int failed;

	svm->blocks.classes = data->classes.count;
	svm->calibrated = param[PARAM_CALIBRATE];
	/* With features of deviation 1, x·x is about their number. */
	svm->kernel = (struct smo_kernel){ param[PARAM_DEGREE],
					   param[PARAM_LOG] ? 1.0 / data->features.count : 1,
					   param[PARAM_OFFSET] };
	if (points_make(&points, &svm->blocks.scaler, data,
			param[PARAM_LOG] ? SCALER_LOG : SCALER_RANGE))
		return finish(svm, -1);
	failed = svm_train(svm, &points,
			   &(struct smo_settings){ svm->kernel, param[PARAM_C],
						   param[PARAM_TOLERANCE], setup->seed });
	points_free(&points);
	return finish(svm, failed);
}

static json_t *save(const void *state)
{
	const struct svm *svm = state;
	json_t *saved = json_object();

	scaler_save(&svm->blocks.scaler, saved);
	saved_put_int(saved, "degree", svm->kernel.degree);
	saved_put_real(saved, "scale", svm->kernel.scale);
	saved_put_real(saved, "offset", svm->kernel.offset);
	saved_put_int(saved, "calibrated", svm->calibrated);
	saved_put_int(saved, "known", svm->known);
	saved_put_ints(saved, "class", svm->class_id, svm->known);
	saved_put_ints(saved, "first", svm->first, svm->known + 1);
	saved_put_floats(saved, "vectors", svm->vectors,
			 svm->first[svm->known] * svm->blocks.scaler.features);
	saved_put_floats(saved, "coefficients", svm->coefficients, svm_all_terms(svm));
	return saved;
}

static int read_settings(struct svm *svm, const json_t *saved)
{
	size_t calibrated;
	double scale, offset;

	if (saved_get_size(saved, "degree", 1, DEGREE_MAX, &svm->kernel.degree) ||
	    saved_get_real(saved, "scale", 0, FLT_MAX, &scale) ||
	    saved_get_real(saved, "offset", 0, FLT_MAX, &offset) ||
	    saved_get_size(saved, "calibrated", 0, 1, &calibrated))
		return -1;
	svm->kernel.scale = scale;
	svm->kernel.offset = offset;
	svm->calibrated = calibrated;
	return 0;
}

static int read_classes(struct svm *svm, const json_t *saved)
{
	if (saved_get_size(saved, "known", 1, svm->blocks.classes, &svm->known))
		return -1;
	svm->class_id = saved_get_ints(saved, "class", svm->known, 0, svm->blocks.classes - 1);
	svm->first = saved_get_ints(saved, "first", svm->known + 1, 0, INT32_MAX);
	if (!svm->class_id || !svm->first)
		return -1;
	for (size_t k = 0; k < svm->known; k++)
		if (svm->first[0] || svm->first[k] > svm->first[k + 1] ||
		    (k && svm->class_id[k - 1] >= svm->class_id[k]))
			return err_set("'class' and 'first' do not ascend from 0");
	return 0;
}

static void *load(const json_t *saved, const struct learner_shape *shape)
{
	struct svm *svm = mem_alloc(1, sizeof(*svm));
	size_t features = shape->features->count;

	svm->blocks.classes = shape->classes->count;
	if (scaler_load(&svm->blocks.scaler, saved, features) || read_settings(svm, saved) ||
	    read_classes(svm, saved))
		return finish(svm, -1);
	svm->vectors = saved_get_floats(saved, "vectors", svm->first[svm->known] * features,
					-SCALER_LIMIT, SCALER_LIMIT);
	svm->coefficients =
		saved_get_floats(saved, "coefficients", svm_all_terms(svm), -FLT_MAX, FLT_MAX);
	return finish(svm, !svm->vectors || !svm->coefficients);
}

static void describe_machine(const struct svm *svm, const float *terms, size_t count,
			     const struct names *features, FILE *out)
{
	size_t vectors = 0;

	if (svm->kernel.degree == 1) {
		blocks_describe_sum(terms, 1, count - 1, features, out);
		return;
	}
	for (size_t i = 0; i < count - 1; i++)
		vectors += terms[i] != 0;
	fprintf(out, " %zu support vectors\n", vectors);
}

static void describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct svm *svm = state;
	const float *terms = svm->coefficients;
	char *const *names = shape->classes->name;

	if (svm->kernel.degree == 1)
		fputs("Linear support vector machines", out);
	else
		fprintf(out, "Support vector machines with the kernel (%g x.y + %g)^%zu",
			svm->kernel.scale, svm->kernel.offset, svm->kernel.degree);
	fprintf(out, ". Each gives %s the first class of its pair.\n",
		svm->calibrated ? "the log odds of" : "a vote, when above 0, to");
	scaler_describe(&svm->blocks.scaler, out);
	for (size_t a = 0; a < svm->known; a++) {
		for (size_t b = a + 1; b < svm->known; terms += svm_terms(svm, a, b++)) {
			fprintf(out, "%s against %s:", names[svm->class_id[a]],
				names[svm->class_id[b]]);
			describe_machine(svm, terms, svm_terms(svm, a, b), shape->features, out);
		}
	}
}

const struct learner svm_learner = {
	.name = "svm",
	.summary = "support vector machines for each pair of classes, trained by SMO",
	.params = params,
	.train = train,
	.predict = blocks_predict,
	.answer = blocks_answer,
	.save = save,
	.load = load,
	.describe = describe,
	.free = svm_free,
};
