/*
 * A radial basis function network (Moody and Darken, 1989): Gaussian units on k-means centres, and
 * output weights solved by least squares.
 */
#include "learn/rbf.h"

#include <math.h>

#include "base/mem.h"
#include "learn/saved.h"
#include "learn/vector.h"

#define UNITS_MAX 2048

enum {
	PARAM_UNITS,
	PARAM_WIDTH,
	PARAM_NORMALISE,
	PARAM_RIDGE,
	PARAM_LOG,
};

static const struct learner_param params[] = {
	[PARAM_UNITS] = { "units", "Gaussian units, at most; 0 is two for each class", 200, 0, 0,
			  UNITS_MAX, true },
	[PARAM_WIDTH] = { "width", "a unit's deviation, in radii of its cluster", 1.5, 1, 0.01,
			  100 },
	[PARAM_NORMALISE] = { "normalise", "1 scales the units' outputs to a sum of 1", 1, 0, 0, 1,
			      true },
	[PARAM_RIDGE] = { "ridge", "holds the output weights small", 1e-4, 1e-4, 1e-6, 100 },
	[PARAM_LOG] = SCALER_PARAM,
	{ 0 },
};

static void rbf_free(void *state)
{
	struct rbf *rbf = state;

	if (!rbf)
		return;
	scaler_free(&rbf->blocks.scaler);
	free(rbf->centres);
	free(rbf->sharpness);
	free(rbf->weights);
	free(rbf);
}

void rbf_activate(const struct rbf *rbf, const float *block, size_t width, float *activations)
{
	vector_distances(activations,
			 vector_matrix(rbf->centres, rbf->units, rbf->blocks.scaler.features),
			 block, width);
	vector_gaussians(activations, rbf->sharpness, rbf->units, width, rbf->normalised);
	if (rbf->normalised)
		vector_normalise(activations, rbf->units, width);
	for (size_t i = 0; i < width; i++)
		activations[rbf->units * width + i] = 1;
}

static void score(const void *state, const float *block, size_t width, float *activations,
		  float *scores)
{
	const struct rbf *rbf = state;

	rbf_activate(rbf, block, width, activations);
	vector_product(scores, vector_matrix(rbf->weights, rbf->blocks.classes, rbf->units + 1),
		       activations, width);
}

static void *finish(struct rbf *rbf, size_t classes)
{
	rbf->blocks.classes = classes;
	rbf->blocks.scratch_lines = rbf->units + 1;
	rbf->blocks.score = score;
	return mem_copy(rbf, 1, sizeof(*rbf));
}

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	const double *param = setup->param;
	struct rbf rbf = { .normalised = param[PARAM_NORMALISE] };
	struct points points;

	if (points_make(&points, &rbf.blocks.scaler, data,
			param[PARAM_LOG] ? SCALER_LOG : SCALER_RANGE))
		return NULL;
	rbf_train(&rbf, &points,
		  &(struct rbf_settings){ param[PARAM_UNITS], param[PARAM_WIDTH],
					  param[PARAM_RIDGE], setup->seed });
	points_free(&points);
	return finish(&rbf, data->classes.count);
}

static json_t *save(const void *state)
{
	const struct rbf *rbf = state;
	json_t *saved = json_object();

	scaler_save(&rbf->blocks.scaler, saved);
	saved_put_int(saved, "units", rbf->units);
	saved_put_int(saved, "normalised", rbf->normalised);
	saved_put_floats(saved, "centres", rbf->centres, rbf->units * rbf->blocks.scaler.features);
	saved_put_floats(saved, "sharpness", rbf->sharpness, rbf->units);
	saved_put_floats(saved, "weights", rbf->weights, rbf->blocks.classes * (rbf->units + 1));
	return saved;
}

static void *load(const json_t *saved, const struct learner_shape *shape)
{
	size_t features = shape->features->count, classes = shape->classes->count;
	size_t units, normalised;
	struct rbf *rbf;

	if (saved_get_size(saved, "units", 1, UNITS_MAX, &units) ||
	    saved_get_size(saved, "normalised", 0, 1, &normalised))
		return NULL;
	rbf = finish(&(struct rbf){ .units = units, .normalised = normalised }, classes);
	rbf->centres =
		saved_get_floats(saved, "centres", units * features, -SCALER_LIMIT, SCALER_LIMIT);
	rbf->sharpness = saved_get_floats(saved, "sharpness", units, 0, FLT_MAX);
	rbf->weights = saved_get_floats(saved, "weights", classes * (units + 1), -FLT_MAX, FLT_MAX);
	if (rbf->centres && rbf->sharpness && rbf->weights &&
	    !scaler_load(&rbf->blocks.scaler, saved, features))
		return rbf;
	rbf_free(rbf);
	return NULL;
}

static void describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct rbf *rbf = state;
	size_t features = shape->features->count;

	fprintf(out, "A network of %zu Gaussian units%s.\n", rbf->units,
		rbf->normalised ? ", whose outputs are scaled to a sum of 1" : "");
	scaler_describe(&rbf->blocks.scaler, out);
	for (size_t unit = 0; unit < rbf->units; unit++) {
		fprintf(out, "unit%zu: deviation %.4g around", unit + 1,
			sqrt(0.5 / rbf->sharpness[unit]));
		for (size_t f = 0; f < features; f++)
			fprintf(out, " %s=%.4g", shape->features->name[f],
				rbf->centres[unit * features + f]);
		fputc('\n', out);
	}
	for (size_t c = 0; c < shape->classes->count; c++) {
		fprintf(out, "%s =", shape->classes->name[c]);
		blocks_describe_sum(rbf->weights + c * (rbf->units + 1), 1, rbf->units, NULL, out);
	}
}

const struct learner rbf_learner = {
	.name = "rbf",
	.summary = "radial basis function network: Gaussian units on k-means centres",
	.params = params,
	.train = train,
	.predict = blocks_predict,
	.answer = blocks_answer,
	.save = save,
	.load = load,
	.describe = describe,
	.free = rbf_free,
};
