#include "select/select.h"

#include <math.h>
#include <omp.h>

#include "base/mem.h"
#include "base/progress.h"
#include "eval/folds.h"

static bool has_two_classes(const struct dataset *data)
{
	for (size_t row = 1; row < data->rows; row++)
		if (data->label[row] != data->label[0])
			return true;
	return false;
}

/* The caller frees search->best, after a failure too. */
static int run(const struct select_settings *settings, const struct learner_setup *setup,
	       const struct dataset *data, struct search *search)
{
	const struct evaluator_settings wrapped = { *setup, settings->folds, settings->by_group };
	int result;

	*search =
		(struct search){ &settings->search, settings->evaluator,
				 settings->evaluator->open(data, &wrapped), data->features.count };
	if (!search->state)
		return -1;
	result = search_run(search);
	settings->evaluator->close(search->state);
	return result;
}

static double six_places(double value)
{
	return round(value * 1e6) / 1e6;
}

static int print(const struct search *search, const struct names *features, double seconds,
		 enum sheet_format format, int fd)
{
	static const struct sheet_column columns[] = {
		{ "evaluator", SHEET_TEXT }, { "search", SHEET_TEXT },
		{ "direction", SHEET_TEXT }, { "merit", SHEET_NUMBER },
		{ "size", SHEET_NUMBER },    { "subsets", SHEET_NUMBER },
		{ "seconds", SHEET_NUMBER }, { "features", SHEET_TEXT },
	};
	struct sheet *sheet = sheet_open(fd, format, columns, ARRAY_SIZE(columns));
	char *list = subset_spell(search->best, features);

	progress_clear();
	sheet_text(sheet, search->evaluator->name);
	sheet_text(sheet, search_names[search->settings->kind]);
	sheet_text(sheet, search_direction(search->settings));
	sheet_real(sheet, six_places(search->merit));
	sheet_unsigned(sheet, search->size);
	sheet_unsigned(sheet, search->rated);
	sheet_real(sheet, six_places(seconds));
	sheet_text(sheet, list);
	free(list);
	return sheet_close(sheet);
}

int select_report(const struct select_settings *settings, const struct learner_setup *setup,
		  const struct dataset *data, enum sheet_format format, int fd)
{
	double start = omp_get_wtime();
	struct search search;
	int result;

	if (!has_two_classes(data))
		return err_set("every row is of class '%s', so no feature can tell classes apart; "
			       "add rows of another",
			       data->classes.name[data->label[0]]);
	result = run(settings, setup, data, &search);
	if (!result && search.merit <= 0)
		err_note(
			"warning: no feature says anything of the class, so the choice is arbitrary");
	if (!result)
		result = print(&search, &data->features, omp_get_wtime() - start, format, fd);
	free(search.best);
	return result;
}

int select_for_recipe(const struct recipe *recipe, const struct dataset *data, uint32_t *chosen,
		      size_t *count)
{
	struct select_settings settings = *(const struct select_settings *)recipe->select_settings;
	struct search search = { 0 };
	int result;

	settings.by_group &= folds_count_groups(data) > 1;
	result = has_two_classes(data) ? run(&settings, &recipe->setup, data, &search) : 0;
	if (search.merit > 0)
		*count = subset_list(search.best, chosen);
	else
		for (*count = 0; *count < data->features.count; ++*count)
			chosen[*count] = *count;
	free(search.best);
	return result ? err_prefix("cannot select features") : 0;
}
