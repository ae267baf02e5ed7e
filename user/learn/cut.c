#include "learn/cut.h"

#include <math.h>
#include <sys/param.h>

#include "base/radix.h"

/* A whole node's payload is a weight over a class number; any other's is a case's position. */
#define CLASS_BITS 10
#define MAX_WHOLE_WEIGHT (UINT32_MAX >> CLASS_BITS)
_Static_assert(DATASET_MAX_CLASSES <= 1 << CLASS_BITS, "a class must fit its bits");

#define C45_SIDE_SHARE 0.1
#define C45_SIDE_LIMIT 25
#define ROUNDING 1e-6 /* in sums of weights */
#define TIE 1e-10     /* bits a case */
#define SEVERAL (-1)

/*
 * The cases that have a value, in its order. A side of weight n holds n log n less the sum of
 * c log c over its classes, in bits; the scans keep these sums as cases move from right to left.
 */
struct scan {
	const uint64_t *item;
	size_t count;
	double of_class[DATASET_MAX_CLASSES];
	double weight;
	double min_side;

	uint32_t candidates;
	size_t best; /* the last item on the left */
	double best_weight;
	double best_bits; /* saved by cutting there */
};

static double x_log_x(double x)
{
	return x > 0 ? x * log2(x) : 0;
}

void cut_prepare(struct cut_node *node)
{
	const struct tree_case *item = node->cases.item;
	bool whole = node->tally->weight <= MIN(node->ranks->n_limit, INT32_MAX);

	for (size_t c = 0; c < node->tally->present; c++)
		node->number[node->tally->label[c]] = c;
	for (size_t i = 0; whole && i < node->cases.count; i++) {
		uint32_t weight = item[i].weight;

		whole = weight == item[i].weight && weight <= MAX_WHOLE_WEIGHT;
		node->payload[i] = weight << CLASS_BITS | node->number[item[i].label];
	}
	for (size_t i = 0; !whole && i < node->cases.count; i++)
		node->payload[i] = i;
	node->whole = whole;
}

/* Has no branch that depends on the data, and takes no logarithm. */
static void scan_whole(struct scan *scan, const struct cut_node *node)
{
	struct {
		uint32_t left, right;
		int64_t term;
	} class[DATASET_MAX_CLASSES];
	const int64_t *table = node->ranks->n_log_n;
	const uint64_t *item = scan->item;
	uint64_t total = scan->weight, min_side = ceil(scan->min_side - ROUNDING), left = 0;
	uint64_t span = total - 2 * min_side, best = 0;
	int64_t sum = table[total], best_bits = -1;
	uint32_t candidates = 0;

	if (total < 2 * min_side)
		return;
	for (size_t c = 0; c < node->tally->present; c++) {
		uint32_t weight = scan->of_class[c];

		class[c] = (typeof(*class)){ 0, weight, table[weight] };
	}
	for (size_t i = 0; i + 1 < scan->count; i++) {
		uint32_t weight = radix_payload(item[i]) >> CLASS_BITS;
		typeof(*class) *moved = &class[item[i] % (1 << CLASS_BITS)];
		int64_t term = table[moved->left += weight] + table[moved->right -= weight];
		int64_t allowed, bits;

		sum += term - moved->term;
		moved->term = term;
		left += weight;
		allowed =
			(radix_key(item[i]) != radix_key(item[i + 1])) & (left - min_side <= span);
		candidates += allowed;
		bits = (sum - table[left] - table[total - left]) | (allowed - 1);
		if (bits > best_bits) {
			best_bits = bits;
			best = left << 32 | i;
		}
	}
	scan->candidates = best_bits < 0 ? 0 : candidates;
	scan->best = (uint32_t)best;
	scan->best_weight = best >> 32;
	scan->best_bits = best_bits / RANKS_ENTROPY_UNIT;
}

/* The sum over classes, brought up to date only when it is asked for. */
struct lazy_sum {
	double sum;
	size_t stale_count;
	uint16_t stale[DATASET_MAX_CLASSES + 1];
	struct {
		double left, term;
		bool stale;
	} class[DATASET_MAX_CLASSES];
};

static void lazy_move(struct lazy_sum *lazy, int class, double weight)
{
	lazy->class[class].left += weight;
	lazy->stale[lazy->stale_count] = class;
	lazy->stale_count += !lazy->class[class].stale;
	lazy->class[class].stale = true;
}

static double lazy_value(struct lazy_sum *lazy, const double *of_class)
{
	for (; lazy->stale_count; lazy->stale_count--) {
		int c = lazy->stale[lazy->stale_count - 1];
		double left = lazy->class[c].left;
		double term = x_log_x(left) + x_log_x(of_class[c] - left);

		lazy->sum += term - lazy->class[c].term;
		lazy->class[c].term = term;
		lazy->class[c].stale = false;
	}
	return lazy->sum;
}

static const struct tree_case *case_at(const struct scan *scan, const struct cut_node *node,
				       size_t at)
{
	return &node->cases.item[radix_payload(scan->item[at])];
}

/* The cases that share a value. */
struct run {
	size_t end;
	double weight;
	int32_t label; /* or SEVERAL */
};

static struct run run_at(const struct scan *scan, const struct cut_node *node, size_t first)
{
	struct run run = { first, 0, case_at(scan, node, first)->label };

	do {
		const struct tree_case *item = case_at(scan, node, run.end++);

		run.weight += item->weight;
		run.label = item->label == run.label ? run.label : SEVERAL;
	} while (run.end < scan->count &&
		 radix_key(scan->item[run.end]) == radix_key(scan->item[first]));
	return run;
}

/*
 * Logarithms are dear, so this passes over a threshold inside a stretch of one class: the best
 * is at an end of it (Fayyad and Irani, 1992), or at an end of the allowed range.
 */
static void scan_weighted(struct scan *scan, const struct cut_node *node)
{
	double lowest = scan->min_side - ROUNDING, highest = scan->weight - lowest, left = 0;
	int32_t previous = SEVERAL;
	struct lazy_sum lazy;

	lazy.sum = x_log_x(scan->weight);
	lazy.stale_count = 0;
	for (size_t c = 0; c < node->tally->present; c++)
		lazy.class[c] = (typeof(*lazy.class)){ .term = x_log_x(scan->of_class[c]) };
	scan->best_bits = -INFINITY;

	for (size_t at = 0; at < scan->count && left <= highest;) {
		struct run run = run_at(scan, node, at);

		if (at && left >= lowest &&
		    (!scan->candidates++ || run.label != previous || previous == SEVERAL ||
		     left + run.weight > highest)) {
			double bits = lazy_value(&lazy, scan->of_class) - x_log_x(left) -
				      x_log_x(scan->weight - left);

			if (bits > scan->best_bits + TIE * scan->weight) {
				scan->best = at - 1;
				scan->best_weight = left;
				scan->best_bits = bits;
			}
		}
		for (; at < run.end; at++) {
			const struct tree_case *item = case_at(scan, node, at);

			lazy_move(&lazy, node->number[item->label], item->weight);
		}
		left += run.weight;
		previous = run.label;
	}
}

/* Takes the cases that lack the value out of the items and the totals. Returns the top rank. */
static uint32_t drop_missing(struct scan *scan, const struct cut_node *node, uint64_t *items)
{
	uint32_t max = 0;

	scan->count = 0;
	for (size_t i = 0; i < node->cases.count; i++) {
		const struct tree_case *item = &node->cases.item[i];

		if (radix_key(items[i]) == RANK_MISSING) {
			scan->of_class[node->number[item->label]] -= item->weight;
			scan->weight -= item->weight;
		} else {
			max = MAX(max, radix_key(items[i]));
			items[scan->count++] = items[i];
		}
	}
	return max;
}

/* False if the cases have fewer than two values. */
static bool sort_cases(struct scan *scan, const struct cut_node *node, size_t feature,
		       uint64_t *room)
{
	const uint32_t *ranks = node->ranks->column[feature].rank;
	const struct tree_case *item = node->cases.item;
	const uint32_t *payload = node->payload;
	uint32_t min = RANK_MISSING, max = 0;
	size_t count = node->cases.count;

	for (size_t i = 0; i < count; i++) {
		uint32_t rank = ranks[item[i].row];

		room[i] = radix_item(rank, payload[i]);
		min = MIN(min, rank);
		max = MAX(max, rank);
	}
	scan->count = count;
	scan->weight = node->tally->weight;
	for (size_t c = 0; c < node->tally->present; c++)
		scan->of_class[c] = node->tally->of_class[c];
	if (max == RANK_MISSING)
		max = drop_missing(scan, node, room);
	scan->item = radix_sort(room, room + count, scan->count, min, max);
	return min < max;
}

struct cut cut_find(const struct cut_node *node, size_t feature, uint64_t *room)
{
	double total = node->tally->weight;
	struct scan scan;

	if (!sort_cases(&scan, node, feature, room))
		return (struct cut){ 0 };
	scan.min_side = node->min_leaf;
	if (node->c45)
		scan.min_side =
			MAX(node->min_leaf, MIN(C45_SIDE_SHARE * scan.weight / node->ranks->classes,
						C45_SIDE_LIMIT));
	scan.candidates = 0;
	if (node->whole)
		scan_whole(&scan, node);
	else
		scan_weighted(&scan, node);
	if (!scan.candidates)
		return (struct cut){ 0 };
	return (struct cut){
		.candidates = scan.candidates,
		.below = radix_key(scan.item[scan.best]),
		.above = radix_key(scan.item[scan.best + 1]),
		.gain = scan.best_bits / total,
		.split_info = !node->c45 ? 0
					 : (x_log_x(total) - x_log_x(scan.best_weight) -
					    x_log_x(scan.weight - scan.best_weight) -
					    x_log_x(total - scan.weight)) /
						   total,
	};
}
