#include "select/evaluator.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"

const struct evaluator *const evaluators[] = { &cfs_evaluator, &consistency_evaluator,
					       &wrapper_evaluator, NULL };

const struct evaluator *evaluator_find(const char *name)
{
	const char *names[ARRAY_SIZE(evaluators)] = { 0 };
	int found;

	for (size_t i = 0; evaluators[i]; i++)
		names[i] = evaluators[i]->name;
	found = text_parse_choice(name, names);
	return found < 0 ? NULL : evaluators[found];
}

char *subset_new(size_t features, bool all)
{
	return memset(mem_alloc(features + 1, 1), all ? SUBSET_IN : SUBSET_OUT, features);
}

size_t subset_size(const char *subset)
{
	size_t size = 0;

	for (; *subset; subset++)
		size += *subset == SUBSET_IN;
	return size;
}

size_t subset_list(const char *subset, uint32_t *features)
{
	size_t count = 0;

	for (size_t f = 0; subset[f]; f++)
		if (subset[f] == SUBSET_IN)
			features[count++] = f;
	return count;
}

char *subset_spell(const char *subset, const struct names *features)
{
	size_t size = 1;
	char *text, *end;

	for (size_t f = 0; subset[f]; f++)
		size += strlen(features->name[f]) + 1;
	end = text = mem_alloc(size, 1);
	for (size_t f = 0; subset[f]; f++)
		if (subset[f] == SUBSET_IN)
			end = stpcpy(stpcpy(end, end > text ? "," : ""), features->name[f]);
	return text;
}
