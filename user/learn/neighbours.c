#include "learn/neighbours.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/rng.h"
#include "learn/vector.h"

#define LEAF 32 /* points */
#define FAN VECTOR_LANES
/* Points that choose the dimension along which to split. */
#define SAMPLE 64
/* Smaller halves are not worth handing to another thread. */
#define TASK_POINTS 8192
/* Where absent points and children lie: further than any point, at a distance still finite. */
#define FAR 1e15f
#define BEYOND_ALL 1e25f

struct keyed {
	float key;
	uint32_t point;
};

static size_t widest_dimension(const struct points *points, const struct keyed *items, size_t count)
{
	float *sum = mem_alloc(2 * points->features, sizeof(*sum));
	float *squares = sum + points->features;
	const float *origin = points_at(points, items[0].point);
	size_t taken = MIN(count, SAMPLE), widest = 0;

	for (size_t i = 0; i < taken; i++) {
		const float *point = points_at(points, items[i * count / taken].point);

#pragma omp simd
		for (size_t f = 0; f < points->features; f++) {
			sum[f] += point[f] - origin[f];
			squares[f] += (point[f] - origin[f]) * (point[f] - origin[f]);
		}
	}
	for (size_t f = 0; f < points->features; f++) {
		squares[f] -= sum[f] * sum[f] / taken;
		widest = squares[f] > squares[widest] ? f : widest;
	}
	free(sum);
	return widest;
}

/* Moves the items with keys below `limit` to the front, without branches, and counts them. */
static size_t partition(struct keyed *items, size_t count, float limit)
{
	size_t below = 0;

	for (size_t i = 0; i < count; i++) {
		struct keyed item = items[i];

		items[i] = items[below];
		items[below] = item;
		below += item.key < limit;
	}
	return below;
}

/* Quickselect: moves the `wanted` least items to the front. */
static void select_least(struct keyed *items, size_t count, size_t wanted)
{
	struct rng rng = { count };

	while (wanted && wanted < count) {
		float pivot = items[rng_below(&rng, count)].key;
		size_t below = partition(items, count, pivot);

		if (!below) {
			below = partition(items, count, nextafterf(pivot, INFINITY));
			if (below >= wanted)
				return;
		}
		if (below > wanted) {
			count = below;
		} else {
			items += below;
			count -= below;
			wanted -= below;
		}
	}
}

/* Halves as a k-d tree does, but only ever between whole children of a node. */
static void order_range(const struct points *points, struct keyed *items, size_t count)
{
	size_t child = LEAF, half, dimension;

	if (count <= LEAF)
		return;
	while (child * FAN < count)
		child *= FAN;
	half = howmany(count, child) / 2 * child;
	dimension = widest_dimension(points, items, count);
	for (size_t i = 0; i < count; i++)
		items[i].key = points_at(points, items[i].point)[dimension];
	select_least(items, count, half);
#pragma omp task if (half > TASK_POINTS)
	order_range(points, items, half);
	order_range(points, items + half, count - half);
}

uint32_t *neighbours_order(const struct points *points)
{
	struct keyed *items = mem_alloc(points->count, sizeof(*items));
	uint32_t *order = mem_alloc(points->count, sizeof(*order));

	for (size_t i = 0; i < points->count; i++)
		items[i].point = i;
#pragma omp parallel if (points->count > 2 * TASK_POINTS)
#pragma omp single
	order_range(points, items, points->count);
	for (size_t i = 0; i < points->count; i++)
		order[i] = items[i].point;
	free(items);
	return order;
}

static float *leaf_value(const struct neighbours *index, size_t point, size_t dimension)
{
	return index->leaves + (point / LEAF * index->dimensions + dimension) * LEAF + point % LEAF;
}

/* The low end of a child's box. The high end is FAN further on. */
static float *box_end(const struct neighbours *index, size_t level, size_t child, size_t dimension)
{
	return index->nodes[level] + (child / FAN * index->dimensions + dimension) * 2 * FAN +
	       child % FAN;
}

/* Sets a box around the first `count` of `lows` and of `highs`. */
static void enclose(float *end, const float *lows, const float *highs, size_t count)
{
	float low = FAR, high = count ? -FAR : FAR;

	for (size_t i = 0; i < count; i++) {
		low = MIN(low, lows[i]);
		high = MAX(high, highs[i]);
	}
	end[0] = low;
	end[FAN] = high;
}

/* Adds a level over `items` points or boxes, and returns how many boxes it has. */
static size_t add_level(struct neighbours *index, size_t items)
{
	size_t level = index->levels++;
	size_t group = level ? FAN : LEAF;
	size_t boxes = howmany(items, group);

	index->nodes[level] =
		mem_alloc_aligned(roundup(boxes, FAN), 2 * index->dimensions * sizeof(float));
	for (size_t box = 0; box < roundup(boxes, FAN); box++) {
		size_t first = box < boxes ? box * group : 0;
		size_t count = box < boxes ? MIN(group, items - first) : 0;

		for (size_t d = 0; d < index->dimensions; d++) {
			const float *lows = level ? box_end(index, level - 1, first, d)
						  : leaf_value(index, first, d);

			enclose(box_end(index, level, box, d), lows, level ? lows + FAN : lows,
				count);
		}
	}
	return boxes;
}

void neighbours_init(struct neighbours *index, const float *values, size_t count, size_t dimensions)
{
	*index = (struct neighbours){
		.count = count,
		.dimensions = dimensions,
		.leaves = mem_alloc_aligned(roundup(count, LEAF), dimensions * sizeof(float)),
	};
	for (size_t i = 0; i < roundup(count, LEAF); i++)
		for (size_t d = 0; d < dimensions; d++)
			*leaf_value(index, i, d) = i < count ? values[i * dimensions + d] : FAR;
	do
		count = add_level(index, count);
	while (count > FAN);
}

void neighbours_free(struct neighbours *index)
{
	free(index->leaves);
	for (size_t level = 0; level < index->levels; level++)
		free(index->nodes[level]);
}

float *neighbours_values(const struct neighbours *index)
{
	float *values = mem_alloc(index->count, index->dimensions * sizeof(*values));

	for (size_t i = 0; i < index->count; i++)
		for (size_t d = 0; d < index->dimensions; d++)
			values[i * index->dimensions + d] = *leaf_value(index, i, d);
	return values;
}

struct search {
	const struct neighbours *index;
	const float *query;
	size_t wanted;
	struct neighbour_list *found;
	float reach; /* nothing further can be an answer */
};

static void offer(struct search *search, struct neighbour offered)
{
	struct neighbour_list *found = search->found;
	size_t at = found->count++;

	mem_reserve(found->item, found->capacity, found->count);
	for (; at && found->item[at - 1].distance > offered.distance; at--)
		found->item[at] = found->item[at - 1];
	found->item[at] = offered;
	if (found->count < search->wanted)
		return;
	search->reach = found->item[search->wanted - 1].distance;
	while (found->item[found->count - 1].distance > search->reach)
		found->count--;
}

/* Offers the points of a leaf, or visits the children of a node, nearest first. */
VECTORISED static void visit(struct search *search, size_t height, size_t at)
{
	const struct neighbours *index = search->index;
	size_t dimensions = index->dimensions;
	int32_t count = height ? FAN : LEAF;
	float distance[LEAF];
	int32_t rank[LEAF];

	if (height) {
		vector_box_distances(distance, search->query, dimensions,
				     box_end(index, height - 1, at * FAN, 0));
		for (int32_t i = FAN; i < LEAF; i++)
			distance[i] = INFINITY;
	} else {
		vector_distances(distance, vector_matrix(search->query, 1, dimensions),
				 leaf_value(index, at * LEAF, 0), LEAF);
	}
#pragma omp simd
	for (int32_t i = 0; i < LEAF; i++)
		rank[i] = vector_rank(distance[i], i, LEAF);
	for (int32_t last = -1;;) {
		int32_t next = INT32_MAX, i;

#pragma omp simd reduction(min : next)
		for (int32_t j = 0; j < LEAF; j++) {
			int32_t later = rank[j] > last ? rank[j] : INT32_MAX;

			next = MIN(next, later);
		}
		if (next > vector_rank(search->reach, LEAF - 1, LEAF))
			return;
		last = next;
		i = next % LEAF;
		if (height)
			visit(search, height - 1, at * count + i);
		else if (distance[i] <= search->reach)
			offer(search, (struct neighbour){ distance[i], at * count + i });
	}
}

void neighbours_find(const struct neighbours *index, const float *query, size_t wanted,
		     struct neighbour_list *found)
{
	found->count = 0;
	visit(&(struct search){ index, query, wanted, found, BEYOND_ALL }, index->levels, 0);
}
