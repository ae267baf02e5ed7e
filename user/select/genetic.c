/*
 * A simple genetic algorithm (Goldberg, 1989). Parents win tournaments, which unlike a roulette
 * wheel still tell merits of 0.998 and 0.999 apart, and each generation keeps the best so far.
 */
#include <string.h>

#include "base/mem.h"
#include "base/rng.h"
#include "select/search.h"

#define TOURNAMENT 3
/* Further flips that a child gets to differ from all before it. Few features may not allow that. */
#define MAX_RETRIES 8

struct generation {
	char *subsets; /* each ends with a NUL */
	struct search_rating *rating;
};

struct breeder {
	struct search *search;
	size_t population;
	struct rng rng;
	struct names tried;
};

static char *member(const struct breeder *breeder, const struct generation *generation, size_t i)
{
	return generation->subsets + i * (breeder->search->features + 1);
}

static void flip_any(struct breeder *breeder, char *subset)
{
	subset_flip(subset, rng_below(&breeder->rng, breeder->search->features));
}

static int rate_new(struct breeder *breeder, char *subset, struct search_rating *rating)
{
	for (int i = 0; i < MAX_RETRIES && names_find(&breeder->tried, subset) >= 0; i++)
		flip_any(breeder, subset);
	if (!subset_size(subset))
		flip_any(breeder, subset);
	names_add(&breeder->tried, subset);
	return search_rate(breeder->search, subset, &(int32_t){ SUBSET_NO_FLIP }, 1, rating) < 0
		       ? -1
		       : 0;
}

/* Small subsets and large ones are equally likely. */
static int found_first(struct breeder *breeder, struct generation *first)
{
	for (size_t i = 0; i < breeder->population; i++) {
		char *subset = member(breeder, first, i);
		double share = rng_real(&breeder->rng);

		for (size_t f = 0; f < breeder->search->features; f++)
			subset[f] = rng_real(&breeder->rng) < share ? SUBSET_IN : SUBSET_OUT;
		if (rate_new(breeder, subset, &first->rating[i]))
			return -1;
	}
	return 0;
}

static const char *pick_parent(struct breeder *breeder, const struct generation *parents)
{
	size_t winner = rng_below(&breeder->rng, breeder->population);

	for (int i = 1; i < TOURNAMENT; i++) {
		size_t rival = rng_below(&breeder->rng, breeder->population);

		if (search_prefers(parents->rating[rival], parents->rating[winner]))
			winner = rival;
	}
	return member(breeder, parents, winner);
}

static void make_child(struct breeder *breeder, const struct generation *parents, char *child)
{
	const struct search_settings *settings = breeder->search->settings;
	size_t features = breeder->search->features;

	memcpy(child, pick_parent(breeder, parents), features);
	if (rng_real(&breeder->rng) < settings->crossover) {
		size_t point = 1 + rng_below(&breeder->rng, features - 1);

		memcpy(child + point, pick_parent(breeder, parents) + point, features - point);
	}
	for (size_t f = 0; f < features; f++)
		if (rng_real(&breeder->rng) < settings->mutation)
			subset_flip(child, f);
}

static int breed(struct breeder *breeder, const struct generation *parents,
		 struct generation *children)
{
	const struct search *search = breeder->search;

	memcpy(children->subsets, search->best, search->features);
	children->rating[0] = (struct search_rating){ search->merit, search->size };
	for (size_t i = 1; i < breeder->population; i++) {
		make_child(breeder, parents, member(breeder, children, i));
		if (rate_new(breeder, member(breeder, children, i), &children->rating[i]))
			return -1;
	}
	return 0;
}

int search_genetic(struct search *search)
{
	const struct search_settings *settings = search->settings;
	struct breeder breeder = { search, settings->population, rng_seed(settings->seed, 0) };
	struct generation turn[2];
	int result;

	for (size_t i = 0; i < 2; i++)
		turn[i] =
			(struct generation){ mem_alloc(breeder.population, search->features + 1),
					     mem_alloc(breeder.population, sizeof(*turn->rating)) };
	result = found_first(&breeder, &turn[0]);
	for (uint32_t g = 0; !result && g < settings->generations; g++)
		result = breed(&breeder, &turn[g % 2], &turn[(g + 1) % 2]);
	for (size_t i = 0; i < 2; i++) {
		free(turn[i].subsets);
		free(turn[i].rating);
	}
	names_free(&breeder.tried);
	return result;
}
