/* k-means clustering: k-means++ seeding (Arthur and Vassilvitskii, 2007), then Lloyd's rounds. */
#pragma once

#include "base/rng.h"
#include "learn/points.h"

/*
 * Clusters the points from `first` to `end`, by weight, around at most `wanted` centres, and
 * returns how many there are. Fills their rows in `centres`, and in `variances` the mean squared
 * distance of each one's points.
 */
size_t kmeans(const struct points *points, size_t first, size_t end, size_t wanted, struct rng *rng,
	      float *centres, float *variances);
