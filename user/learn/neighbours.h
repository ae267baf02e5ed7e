/*
 * Exact nearest-neighbour search. Consecutive points form leaves, and every 16 consecutive leaves
 * or nodes form a node that holds their bounding boxes, so one vector measures all its children.
 * Any order of the points gives the right answer, and that of neighbours_order() a quick one.
 */
#pragma once

#include "learn/points.h"

#define NEIGHBOURS_LEVELS 8 /* of nodes: enough for 2^32 points */

struct neighbours {
	size_t count;
	size_t dimensions;
	float *leaves; /* in each, a line for each dimension */
	size_t levels;
	float *nodes[NEIGHBOURS_LEVELS]; /* from the leaves up, as vector_box_distances() reads them
					  */
};

struct neighbour {
	float distance; /* squared */
	uint32_t point;
};

/* All zeroes is an empty list, which searches reuse. Free `item`. */
struct neighbour_list {
	struct neighbour *item;
	size_t count;
	size_t capacity;
};

/* The numbers of the points with near ones together, for the caller to free. */
uint32_t *neighbours_order(const struct points *points);

/* Indexes 1 or more points, given row by row. No value may exceed SCALER_LIMIT. */
void neighbours_init(struct neighbours *index, const float *values, size_t count,
		     size_t dimensions);
void neighbours_free(struct neighbours *index);
/* The points again, row by row, for the caller to free. */
float *neighbours_values(const struct neighbours *index);

/* The `wanted` nearest points and all that tie with the last of them, nearest first. */
void neighbours_find(const struct neighbours *index, const float *query, size_t wanted,
		     struct neighbour_list *found);
