/* Naive Bayes on numeric features, with one Gaussian a class or with kernel densities. */
#include "learn/density.h"

enum {
	LOGARITHM,
	FLOOR,
	WIDTH
};

static const struct learner_param gaussian_params[] = {
	[LOGARITHM] = DENSITY_LOG_PARAM,
	[FLOOR] = DENSITY_FLOOR_PARAM,
	{ 0 },
};

static const struct learner_param kernel_params[] = {
	[LOGARITHM] = DENSITY_LOG_PARAM,
	[FLOOR] = DENSITY_FLOOR_PARAM,
	[WIDTH] = { "width", "kernel deviation, times range / sqrt(rows) of the class", 0.15, 1,
		    0.001, 1000 },
	{ 0 },
};

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	struct density_settings settings = {
		.logarithm = setup->param[LOGARITHM] > 0,
		.floor = setup->param[FLOOR],
		.kernel_width = setup->learner == &nbk_learner ? setup->param[WIDTH] : 0,
	};

	return density_train(data, &settings);
}

const struct learner nb_learner = {
	.name = "nb",
	.summary = "naive Bayes with a Gaussian for each feature and class",
	.params = gaussian_params,
	.train = train,
	.predict = density_predict,
	.save = density_save,
	.load = density_load,
	.describe = density_describe,
	.free = density_free,
};

const struct learner nbk_learner = {
	.name = "nbk",
	.summary = "naive Bayes with kernel densities",
	.params = kernel_params,
	.train = train,
	.predict = density_predict,
	.save = density_save,
	.load = density_load,
	.describe = density_describe,
	.free = density_free,
};
