#include "select/search.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "base/mem.h"
#include "base/progress.h"

/* Merits this close differ only by rounding. */
#define SAME_MERIT 1e-11

const char *const search_names[] = { "greedy", "best-first", "genetic", NULL };

const char *search_direction(const struct search_settings *settings)
{
	if (settings->kind == SEARCH_GENETIC)
		return NULL;
	return settings->backward ? "backward" : "forward";
}

bool search_prefers(struct search_rating one, struct search_rating other)
{
	return fabs(one.merit - other.merit) > SAME_MERIT ? one.merit > other.merit
							  : one.size < other.size;
}

static bool keep_if_best(struct search *search, const char *base, int32_t flip,
			 struct search_rating rating)
{
	if (search->best &&
	    !search_prefers(rating, (struct search_rating){ search->merit, search->size }))
		return false;
	free(search->best);
	search->best = mem_string(base);
	subset_flip(search->best, flip);
	search->merit = rating.merit;
	search->size = rating.size;
	return true;
}

int search_rate(struct search *search, const char *base, const int32_t *flips, size_t count,
		struct search_rating *ratings)
{
	double *merits = mem_alloc(count, sizeof(*merits));
	int result = search->evaluator->rate(search->state, base, flips, count, merits);
	size_t size = subset_size(base);

	for (size_t i = 0; result >= 0 && i < count; i++) {
		ratings[i] = (struct search_rating){ merits[i], size };
		if (flips[i] != SUBSET_NO_FLIP)
			ratings[i].size += base[flips[i]] == SUBSET_IN ? -1 : 1;
		result |= keep_if_best(search, base, flips[i], ratings[i]);
	}
	search->rated += count;
	if (!omp_get_level())
		progress_show("subsets tried", search->rated, 0);
	free(merits);
	return result;
}

/* Adds or drops one feature at a time while that helps, which a search in one direction cannot. */
static int polish(struct search *search)
{
	struct search_rating *ratings = mem_alloc(search->features, sizeof(*ratings));
	int32_t *flips = mem_alloc(search->features, sizeof(*flips));
	int result;

	do {
		char *base = mem_string(search->best);
		size_t count = 0;

		for (size_t f = 0; f < search->features; f++)
			if (search->size > 1 || base[f] == SUBSET_OUT)
				flips[count++] = f;
		result = search_rate(search, base, flips, count, ratings);
		free(base);
	} while (result > 0);
	free(ratings);
	free(flips);
	return result;
}

/* A greedy search is a best-first search that ends at its first stale step. */
int search_run(struct search *search)
{
	const struct search_settings *settings = search->settings;

	if (settings->kind == SEARCH_GREEDY)
		return search_best_first(search, 1);
	if (settings->kind == SEARCH_GENETIC ? search_genetic(search)
					     : search_best_first(search, settings->stale))
		return -1;
	return polish(search);
}
