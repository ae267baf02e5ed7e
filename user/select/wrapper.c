/* The wrapper (Kohavi and John, 1997): merit is a learner's cross-validated accuracy. */
#include "base/mem.h"
#include "eval/trial.h"
#include "select/evaluator.h"

struct wrapper {
	const struct dataset *data;
	struct recipe recipe;
	struct folds folds; /* the same for every subset */
	struct names tried;
	double *merit; /* of each that was tried */
	size_t capacity;
};

static void wrapper_close(void *state)
{
	struct wrapper *wrapper = state;

	folds_free(&wrapper->folds);
	names_free(&wrapper->tried);
	free(wrapper->merit);
	free(wrapper);
}

static void *wrapper_open(const struct dataset *data, const struct evaluator_settings *settings)
{
	struct wrapper *wrapper = mem_alloc(1, sizeof(*wrapper));

	*wrapper = (struct wrapper){ data, { settings->setup } };
	if (!folds_make(&wrapper->folds, data, settings->folds, settings->by_group,
			settings->setup.seed))
		return wrapper;
	wrapper_close(wrapper);
	return NULL;
}

static int try_subset(const struct wrapper *wrapper, const char *subset, double *merit)
{
	uint32_t *chosen = mem_alloc(wrapper->data->features.count, sizeof(*chosen));
	struct input_data narrow = { 0 };
	struct score score;
	int result;

	dataset_subset(&narrow.data, wrapper->data, NULL, 0, chosen, subset_list(subset, chosen));
	result = trial_cross(&wrapper->recipe, &narrow, &wrapper->folds, &score);
	if (!result) {
		*merit = score_accuracy(&score);
		score_free(&score);
	}
	dataset_free(&narrow.data);
	free(chosen);
	return result;
}

/* Tries the subsets from `first` on: side by side, or a lone one with its folds side by side. */
static int try_new(struct wrapper *wrapper, size_t first)
{
	int result = 0;

	mem_reserve(wrapper->merit, wrapper->capacity, wrapper->tried.count);
#pragma omp parallel for schedule(dynamic) \
	reduction(|                        \
		  : result) if (wrapper->tried.count > first + 1)
	for (size_t i = first; i < wrapper->tried.count; i++)
		result |= try_subset(wrapper, wrapper->tried.name[i], &wrapper->merit[i]);
	return result;
}

static int wrapper_rate(void *state, const char *base, const int32_t *flips, size_t count,
			double *merits)
{
	struct wrapper *wrapper = state;
	int *number = mem_alloc(count, sizeof(*number));
	size_t known = wrapper->tried.count;
	char *subset = mem_string(base);
	int result;

	for (size_t i = 0; i < count; i++) {
		subset_flip(subset, flips[i]);
		number[i] = names_add(&wrapper->tried, subset);
		subset_flip(subset, flips[i]);
	}
	result = try_new(wrapper, known);
	for (size_t i = 0; !result && i < count; i++)
		merits[i] = wrapper->merit[number[i]];
	free(subset);
	free(number);
	return result;
}

const struct evaluator wrapper_evaluator = {
	.name = "wrapper",
	.open = wrapper_open,
	.rate = wrapper_rate,
	.close = wrapper_close,
};
