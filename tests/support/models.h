/* Seeded models for tests and benchmarks of the kernel's trees. */
#pragma once

#include "base/rng.h"
#include "learn/model.h"

#define MODELS_CLASSES 7

/* Draws a threshold for one of the model's features. */
typedef double (*models_threshold)(struct rng *rng, const char *feature);

/*
 * One stage at segment `at`, over the features in `list`: a tree of `leaves` leaves, as far as
 * `depth` allows. Without `threshold`, thresholds are about the size of a packet.
 */
struct model *models_random(uint64_t seed, const char *list, uint8_t at, unsigned int depth,
			    size_t leaves, models_threshold threshold);

/* At segment `at`, class `low` if size1 is at most `size`, and otherwise class `high`. */
struct model *models_by_size(uint8_t at, int size, const char *low, const char *high);
