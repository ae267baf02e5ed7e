#include "learn/discretiser.h"

#include <string.h>

#include "base/mem.h"
#include "learn/entropy.h"

/* Fewer values than this are discretised before a second thread would start. */
#define PARALLEL_VALUES 20000

struct share {
	double weight;
	int32_t label;
};

/* What lies between one end of a range and a block, that block included. */
struct side {
	double information; /* weight times entropy */
	double weight;
	uint32_t classes;
};

/*
 * Neighbouring points that no best cut parts: those of one value, or a run of values that all have
 * one class (Fayyad and Irani's theorem 1).
 */
struct block {
	uint32_t first_point;
	uint32_t first_share;
	uint32_t first_value; /* how many distinct values come before it */
};

struct running {
	double weight;
	double term;
};

struct cutter {
	const struct column *column;
	size_t classes;
	enum discretiser_places places;
	struct block *block; /* and one more, that marks the end */
	size_t blocks;
	struct share *share;
	struct side *below;
	struct side *above;
	struct running *running; /* for each class */
	bool *cut_after;
	size_t cuts;
};

/* Sums the points from `first` that share its value, class by class. Returns the next point. */
static size_t gather_value(struct cutter *cutter, const double *weight, size_t first,
			   size_t *shares)
{
	const struct column_point *point = cutter->column->point;
	size_t start = *shares, end = start, at = first;

	for (; at < cutter->column->count && point[at].value == point[first].value; at++) {
		struct running *sum = &cutter->running[point[at].label];

		cutter->share[end].label = point[at].label;
		end += sum->weight == 0;
		sum->weight += weight[point[at].row];
	}
	for (struct share *share = cutter->share + start; share < cutter->share + end; share++) {
		share->weight = cutter->running[share->label].weight;
		cutter->running[share->label].weight = 0;
	}
	*shares = end;
	return at;
}

static void gather_blocks(struct cutter *cutter, const double *weight)
{
	size_t shares = 0, blocks = 0, values = 0;
	int32_t run_label = -1;

	for (size_t first = 0, next; first < cutter->column->count; first = next, values++) {
		struct share *share = cutter->share + shares;
		size_t start = shares;

		next = gather_value(cutter, weight, first, &shares);
		if (shares == start + 1 && share->label == run_label) {
			share[-1].weight += share->weight;
			shares = start;
			continue;
		}
		run_label = shares == start + 1 ? share->label : -1;
		cutter->block[blocks++] = (struct block){ first, start, values };
	}
	cutter->block[blocks] = (struct block){ cutter->column->count, shares, values };
	cutter->blocks = blocks;
}

/* Fills `side` for each block from `from` to `to`, which may run either way. */
static void sweep(struct cutter *cutter, struct side *side, size_t from, size_t to)
{
	ptrdiff_t step = from <= to ? 1 : -1;
	double weight = 0, terms = 0;
	uint32_t classes = 0;

	memset(cutter->running, 0, cutter->classes * sizeof(*cutter->running));
	for (size_t b = from; b != to + step; b += step) {
		const struct share *end = cutter->share + cutter->block[b + 1].first_share;

		for (const struct share *share = cutter->share + cutter->block[b].first_share;
		     share < end; share++) {
			struct running *sum = &cutter->running[share->label];
			double term = entropy_term(sum->weight + share->weight);

			classes += sum->weight == 0;
			terms += term - sum->term;
			weight += share->weight;
			*sum = (struct running){ sum->weight + share->weight, term };
		}
		side[b] = (struct side){ entropy_term(weight) - terms, weight, classes };
	}
}

static void cutter_open(struct cutter *cutter, const struct column *column, const double *weight,
			size_t classes)
{
	entropy_prepare();
	*cutter = (struct cutter){
		.column = column,
		.classes = classes,
		.block = mem_resize(NULL, column->count + 1, sizeof(struct block)),
		.share = mem_resize(NULL, column->count, sizeof(struct share)),
		.running = mem_alloc(classes, sizeof(struct running)),
	};
	gather_blocks(cutter, weight);
	cutter->below = mem_resize(NULL, cutter->blocks, sizeof(struct side));
	cutter->above = mem_resize(NULL, cutter->blocks, sizeof(struct side));
	cutter->cut_after = mem_alloc(cutter->blocks, sizeof(bool));
	if (cutter->blocks < 2)
		return;
	sweep(cutter, cutter->below, 0, cutter->blocks - 1);
	sweep(cutter, cutter->above, cutter->blocks - 1, 0);
}

static void cutter_close(struct cutter *cutter)
{
	free(cutter->block);
	free(cutter->share);
	free(cutter->below);
	free(cutter->above);
	free(cutter->running);
	free(cutter->cut_after);
}

static double information_after(const struct cutter *cutter, size_t block)
{
	return cutter->below[block].information + cutter->above[block + 1].information;
}

/* The block, from `first` to before `last`, after which a cut leaves the least entropy. */
static size_t find_best(const struct cutter *cutter, size_t first, size_t last)
{
	double least = INFINITY;
	size_t best = first;

	for (size_t b = first; b < last; b++) {
		double information = information_after(cutter, b);

		if (information < least) {
			least = information;
			best = b;
		}
	}
	return best;
}

static double class_cost(const struct side *side)
{
	return side->classes * side->information / side->weight;
}

/* Fayyad and Irani's theorem 3, in nats and multiplied by the weight. */
static bool shortens_description(const struct cutter *cutter, size_t first, size_t last, size_t cut)
{
	const struct side *whole = &cutter->below[last];
	const struct block *start = &cutter->block[first], *end = &cutter->block[last + 1];
	uint32_t items = cutter->places == DISCRETISER_BETWEEN_ROWS
				 ? end->first_point - start->first_point
				 : end->first_value - start->first_value;
	double labellings =
		whole->classes < 32 ? log(pow(3, whole->classes) - 2) : whole->classes * log(3);
	double delta = labellings - class_cost(whole) + class_cost(&cutter->below[cut]) +
		       class_cost(&cutter->above[cut + 1]);

	return whole->information - information_after(cutter, cut) > log(items - 1) + delta;
}

/*
 * Each half keeps the sums from its outer end, so one sweep a half is enough. Recursing into the
 * smaller half bounds the stack.
 */
static void cut_range(struct cutter *cutter, size_t first, size_t last)
{
	while (first < last && cutter->cuts < DISCRETISER_MAX_CUTS) {
		size_t cut = find_best(cutter, first, last);

		if (!shortens_description(cutter, first, last, cut))
			return;
		cutter->cut_after[cut] = true;
		cutter->cuts++;
		sweep(cutter, cutter->above, cut, first);
		sweep(cutter, cutter->below, cut + 1, last);
		if (cut - first < last - cut) {
			cut_range(cutter, first, cut);
			first = cut + 1;
		} else {
			cut_range(cutter, cut + 1, last);
			last = cut;
		}
	}
}

static double value_after(const struct cutter *cutter, size_t block)
{
	const struct column_point *high =
		cutter->column->point + cutter->block[block + 1].first_point;
	double low = high[-1].value, middle = low / 2 + high->value / 2;

	return middle >= low && middle < high->value ? middle : low;
}

static void bin_column(struct binned *binned, size_t feature, const struct column *column)
{
	struct cuts *cuts = &binned->cuts[feature];
	uint16_t *bin = binned_column(binned, feature);
	struct cutter cutter;

	cutter_open(&cutter, column, binned->weight, binned->classes);
	cutter.places = binned->places;
	if (cutter.blocks)
		cut_range(&cutter, 0, cutter.blocks - 1);
	for (size_t row = 0; column->count < binned->rows && row < binned->rows; row++)
		bin[row] = cutter.cuts + 1;
	cuts->at = mem_resize(NULL, cutter.cuts, sizeof(*cuts->at));
	for (size_t b = 0, at = 0; b < cutter.blocks; b++) {
		if (!cutter.cut_after[b] && b + 1 < cutter.blocks)
			continue;
		for (; at < cutter.block[b + 1].first_point; at++)
			bin[column->point[at].row] = cuts->count;
		if (cutter.cut_after[b])
			cuts->at[cuts->count++] = value_after(&cutter, b);
	}
	cutter_close(&cutter);
}

static void binned_allocate(struct binned *binned)
{
	binned->cuts = mem_alloc(binned->features, sizeof(*binned->cuts));
	binned->bin = mem_resize(NULL, binned->features * binned->rows, sizeof(*binned->bin));
}

void discretiser_run(struct binned *binned, const struct dataset *data,
		     enum discretiser_places places)
{
	struct ranks ranks;

	ranks_make(&ranks, data);
	*binned = (struct binned){ data->rows,	data->features.count, data->classes.count,
				   data->label, data->weight,	      places };
	binned_allocate(binned);
#pragma omp parallel for schedule(dynamic) if (binned->rows * binned->features > PARALLEL_VALUES)
	for (size_t f = 0; f < binned->features; f++) {
		struct column column = column_sort(data, &ranks.column[f]);

		bin_column(binned, f, &column);
		free(column.point);
	}
	ranks_free(&ranks);
}

void discretiser_run_sorted(struct binned *binned, const struct column *columns)
{
	binned_allocate(binned);
	for (size_t f = 0; f < binned->features; f++)
		bin_column(binned, f, &columns[f]);
}

void binned_free(struct binned *binned)
{
	for (size_t f = 0; binned->cuts && f < binned->features; f++)
		free(binned->cuts[f].at);
	free(binned->cuts);
	free(binned->bin);
	*binned = (struct binned){ 0 };
}

double discretiser_best_cut(const struct column *column, const double *weight, size_t classes,
			    size_t min_rows, double *cut)
{
	struct cutter cutter;
	size_t first = 0, last;
	double gain = 0;

	cutter_open(&cutter, column, weight, classes);
	last = cutter.blocks ? cutter.blocks - 1 : 0;
	while (first < last && cutter.block[first + 1].first_point < min_rows)
		first++;
	while (first < last && column->count - cutter.block[last].first_point < min_rows)
		last--;
	if (first < last) {
		size_t best = find_best(&cutter, first, last);

		gain = fmax(cutter.above[0].information - information_after(&cutter, best), 0);
		*cut = value_after(&cutter, best);
	}
	cutter_close(&cutter);
	return gain;
}
