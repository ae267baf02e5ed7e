#include "learn/cases.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/mem.h"

/*
 * A part of a row that is lighter than this is dropped. It can sway no test, and with many missing
 * values such parts would multiply until every node held every row.
 */
#define LIGHTEST_PART 1e-3F

struct cases cases_of(const struct dataset *data)
{
	struct cases cases = { mem_resize(NULL, data->rows, sizeof(*cases.item)) };

	for (size_t row = 0; row < data->rows; row++) {
		float weight = data->weight[row];

		cases.item[cases.count] = (struct tree_case){ row, data->label[row], weight };
		cases.count += weight >= FLT_MIN;
	}
	if (!cases.count)
		for (; cases.count < data->rows; cases.count++)
			cases.item[cases.count] =
				(struct tree_case){ cases.count, data->label[cases.count], 1 };
	return cases;
}

/* Stable, so that rows stay ascending and their ranks are read in the order of memory. */
static struct cases_split partition(struct cases cases, const uint32_t *ranks, uint32_t rank,
				    struct tree_case *spare)
{
	size_t left = 0, right = 0;

	for (size_t i = 0; i < cases.count; i++) {
		struct tree_case item = cases.item[i];
		bool goes_left = ranks[item.row] <= rank;

		cases.item[left] = item;
		spare[right] = item;
		left += goes_left;
		right += !goes_left;
	}
	memcpy(cases.item + left, spare, right * sizeof(*spare));
	return (struct cases_split){ { { cases.item, left }, { cases.item + left, right } } };
}

static double total_weight(struct cases cases)
{
	double weight = 0;

	for (size_t i = 0; i < cases.count; i++)
		weight += cases.item[i].weight;
	return weight;
}

static struct cases join(struct tree_case *room, struct cases known, struct cases missing,
			 double part)
{
	struct cases all = { memcpy(room, known.item, known.count * sizeof(*room)), known.count };

	for (size_t i = 0; i < missing.count; i++) {
		struct tree_case item = missing.item[i];

		item.weight *= part;
		if (item.weight >= LIGHTEST_PART)
			all.item[all.count++] = item;
	}
	return all;
}

/* The cases in `missing` end the right side. Moves some of them to the left. */
static struct cases_split scatter(struct cases_split split, struct cases missing, double left_part,
				  struct rng *rng)
{
	for (struct tree_case *item = missing.item; item < missing.item + missing.count; item++) {
		struct tree_case moved = *item;

		if (rng_real(rng) >= left_part)
			continue;
		*item = *split.side[1].item++;
		split.side[1].count--;
		split.side[0].item[split.side[0].count++] = moved;
	}
	return split;
}

struct cases_split cases_divide(struct cases cases, const struct ranks_column *column,
				uint32_t rank, struct rng *rng, struct tree_case *spare)
{
	struct cases_split split = partition(cases, column->rank, rank, spare), rest;
	double left, right, left_part;

	if (!column->has_missing)
		return split;
	rest = partition(split.side[1], column->rank, RANK_MISSING - 1, spare);
	if (!rest.side[1].count)
		return split;

	left = total_weight(split.side[0]);
	right = total_weight(rest.side[0]);
	left_part = left + right ? left / (left + right) : 0.5;
	if (rng)
		return scatter(split, rest.side[1], left_part, rng);
	split.copies = mem_resize(NULL, cases.count + rest.side[1].count, sizeof(*spare));
	split.side[0] = join(split.copies, split.side[0], rest.side[1], left_part);
	split.side[1] =
		join(split.copies + split.side[0].count, rest.side[0], rest.side[1], 1 - left_part);
	return split;
}

void cases_count(struct cases cases, size_t classes, struct cases_tally *tally)
{
	double heaviest = 0;

	for (size_t i = 0; i < cases.count; i++)
		tally->by_label[cases.item[i].label] += cases.item[i].weight;
	tally->present = 0;
	tally->weight = 0;
	for (size_t label = 0; label < classes; label++) {
		double weight = tally->by_label[label];

		if (!weight)
			continue;
		tally->by_label[label] = 0;
		tally->label[tally->present] = label;
		tally->of_class[tally->present++] = weight;
		tally->weight += weight;
		heaviest = weight > heaviest ? weight : heaviest;
	}
	tally->errors = tally->weight - heaviest;
}
