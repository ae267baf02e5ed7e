#include "learn/learner.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/text.h"

/* Rows that a thread takes at a time: enough to repay reading a large model from memory. */
#define BATCH_ROWS 1024

/* In the order of help, one a line. */
/* clang-format off */
const struct learner *const learners[] = {
	&c45_learner,
	&nb_learner,
	&nbd_learner,
	&nbk_learner,
	&bayesnet_learner,
	&nbtree_learner,
	&knn_learner,
	&mlp_learner,
	&svm_learner,
	&rbf_learner,
	&adaboost_c45_learner,
	&adaboost_nbd_learner,
	&forest_learner,
	NULL,
};
/* clang-format on */

const struct learner *learner_find(const char *name)
{
	const char *names[ARRAY_SIZE(learners)] = { 0 };
	int found;

	for (size_t i = 0; learners[i]; i++)
		names[i] = learners[i]->name;
	found = text_parse_choice(name, names);
	return found < 0 ? NULL : learners[found];
}

static int count_params(const struct learner *learner)
{
	int count = 0;

	while (learner->params && learner->params[count].name)
		count++;
	return count;
}

struct learner_setup learner_defaults(const struct learner *learner, bool paper, uint64_t seed)
{
	struct learner_setup setup = { .learner = learner, .seed = seed };

	for (int i = 0; i < count_params(learner); i++)
		setup.param[i] = paper ? learner->params[i].paper : learner->params[i].standard;
	return setup;
}

int learner_find_param(const struct learner *learner, const char *assignment)
{
	size_t length = strcspn(assignment, "=");

	for (int i = 0; i < count_params(learner); i++) {
		const char *name = learner->params[i].name;

		if (strlen(name) == length && strncasecmp(name, assignment, length) == 0)
			return i;
	}
	return -1;
}

static int refuse_param(const struct learner *learner, const char *assignment)
{
	const char *names[LEARNER_MAX_PARAMS + 1] = { 0 };

	if (!count_params(learner))
		return err_misuse("%s has no parameters", learner->name);
	for (int i = 0; i < count_params(learner); i++)
		names[i] = learner->params[i].name;
	text_parse_choice(assignment, names);
	return err_prefix("a parameter of %s", learner->name);
}

int learner_set(struct learner_setup *setup, const char *assignment)
{
	int at = learner_find_param(setup->learner, assignment);
	const char *text = strchr(assignment, '=');
	const struct learner_param *param;
	double value;

	if (!text)
		return err_misuse("'%s' is not NAME=VALUE", assignment);
	if (at < 0)
		return refuse_param(setup->learner, assignment);
	param = &setup->learner->params[at];
	if (text_parse_real(text + 1, param->min, param->max, &value))
		return err_prefix("%s", param->name);
	if (param->whole && value != floor(value))
		return err_misuse("%s: '%s' is not a whole number", param->name, text + 1);
	setup->param[at] = value;
	return 0;
}

static void print_param(const struct learner_param *param, FILE *out)
{
	int width = fprintf(out, "    %s=%g", param->name, param->standard);

	if (param->paper != param->standard)
		width += fprintf(out, " (%g)", param->paper);
	fprintf(out, "%*s %s\n", MAX(29 - width, 0), "", param->help);
}

void learner_print_help(FILE *out)
{
	fputs("\nLearners and their parameters, with the default (and that of --preset paper):\n",
	      out);
	for (const struct learner *const *learner = learners; *learner; learner++) {
		fprintf(out, "  %-14s%s\n", (*learner)->name, (*learner)->summary);
		for (int i = 0; i < count_params(*learner); i++)
			print_param(&(*learner)->params[i], out);
	}
}

void learner_classify_batch(const struct learner *learner, const void *state, size_t classes,
			    const double *rows, size_t count, struct learner_answer *answers)
{
	float *probabilities;

	if (learner->answer) {
		learner->answer(state, rows, count, answers);
		return;
	}
	probabilities = mem_resize(NULL, count * classes, sizeof(*probabilities));
	learner->predict(state, rows, count, probabilities);
	for (size_t i = 0; i < count; i++)
		answers[i] = learner_likeliest(probabilities + i * classes, classes);
	free(probabilities);
}

void learner_classify(const struct learner *learner, const void *state,
		      const struct learner_shape *shape, const double *rows, size_t count,
		      struct learner_answer *answers)
{
#pragma omp parallel for schedule(dynamic) if (count > BATCH_ROWS)
	for (size_t first = 0; first < count; first += BATCH_ROWS)
		learner_classify_batch(learner, state, shape->classes->count,
				       rows + first * shape->features->count,
				       MIN(BATCH_ROWS, count - first), answers + first);
}
