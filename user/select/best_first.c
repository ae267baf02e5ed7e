/* Best-first search: always try the neighbours of the best subset whose neighbours are untried. */
#include <string.h>

#include "base/mem.h"
#include "select/search.h"

/* Subsets kept to go back to, beyond one for each stale step. A search ends long before the last.
 */
#define SPARE_WAITING 256

struct waiting {
	char *subset;
	struct search_rating rating;
};

struct frontier {
	struct waiting *waiting; /* the best is last */
	size_t count;
	size_t limit;
	size_t capacity;
	struct names expanded;
	int32_t *flips;
	struct search_rating *ratings;
};

static bool is_known(const struct frontier *frontier, const char *subset)
{
	for (size_t i = 0; i < frontier->count; i++)
		if (strcmp(frontier->waiting[i].subset, subset) == 0)
			return true;
	return names_find(&frontier->expanded, subset) >= 0;
}

static void offer(struct frontier *frontier, const char *subset, struct search_rating rating)
{
	bool full = frontier->count == frontier->limit;
	size_t at;

	if ((full && !search_prefers(rating, frontier->waiting[0].rating)) ||
	    is_known(frontier, subset))
		return;
	if (full) {
		free(frontier->waiting[0].subset);
		memmove(frontier->waiting, frontier->waiting + 1,
			--frontier->count * sizeof(*frontier->waiting));
	}
	mem_reserve(frontier->waiting, frontier->capacity, frontier->count + 1);
	for (at = frontier->count++;
	     at && !search_prefers(rating, frontier->waiting[at - 1].rating); at--)
		frontier->waiting[at] = frontier->waiting[at - 1];
	frontier->waiting[at] = (struct waiting){ mem_string(subset), rating };
}

/* Returns 1 if a neighbour is the best so far. */
static int expand(struct search *search, struct frontier *frontier, char *subset)
{
	char flipped = search->settings->backward ? SUBSET_IN : SUBSET_OUT;
	size_t count = 0;
	int result;

	names_add(&frontier->expanded, subset);
	if (search->settings->backward && subset_size(subset) == 1)
		return 0;
	for (size_t f = 0; f < search->features; f++)
		if (subset[f] == flipped)
			frontier->flips[count++] = f;
	result = search_rate(search, subset, frontier->flips, count, frontier->ratings);
	for (size_t i = 0; result >= 0 && i < count; i++) {
		subset_flip(subset, frontier->flips[i]);
		offer(frontier, subset, frontier->ratings[i]);
		subset_flip(subset, frontier->flips[i]);
	}
	return result;
}

/* Starts from no feature, which has no merit, or from all. */
static int start(struct search *search, struct frontier *frontier)
{
	bool backward = search->settings->backward;
	char *subset = subset_new(search->features, backward);
	struct search_rating rating = { 0 };
	int result = backward
			     ? search_rate(search, subset, &(int32_t){ SUBSET_NO_FLIP }, 1, &rating)
			     : 0;

	offer(frontier, subset, rating);
	free(subset);
	return result;
}

int search_best_first(struct search *search, uint32_t stale)
{
	struct frontier frontier = {
		.limit = (size_t)stale + SPARE_WAITING,
		.flips = mem_alloc(search->features, sizeof(int32_t)),
		.ratings = mem_alloc(search->features, sizeof(struct search_rating)),
	};
	int result = start(search, &frontier);

	for (uint32_t steps = 0; result >= 0 && frontier.count && steps < stale;) {
		char *subset = frontier.waiting[--frontier.count].subset;

		result = expand(search, &frontier, subset);
		steps = result ? 0 : steps + 1;
		free(subset);
	}
	while (frontier.count)
		free(frontier.waiting[--frontier.count].subset);
	names_free(&frontier.expanded);
	free(frontier.waiting);
	free(frontier.flips);
	free(frontier.ratings);
	return result < 0 ? -1 : 0;
}
