/* Naive Bayes over features that MDL has discretised (Dougherty, Kohavi and Sahami, 1995). */
#include "learn/bayes_tables.h"

enum {
	ALPHA
};

static const struct learner_param params[] = {
	[ALPHA] = BAYES_ALPHA_PARAM(0.01, 1),
	{ 0 },
};

static void *train(const struct dataset *data, const struct learner_setup *setup)
{
	struct bayes_tables *tables;
	struct binned binned;

	discretiser_run(&binned, data, DISCRETISER_BETWEEN_ROWS);
	tables = bayes_tables_fit(&binned, NULL, setup->param[ALPHA]);
	binned_free(&binned);
	return tables;
}

const struct learner nbd_learner = {
	.name = "nbd",
	.summary = "naive Bayes on discretised features",
	.params = params,
	.train = train,
	.predict = bayes_tables_predict,
	.save = bayes_tables_save,
	.load = bayes_tables_load,
	.describe = bayes_tables_describe,
	.free = bayes_tables_free,
};
