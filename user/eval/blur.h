/*
 * Adds copies of training flows whose sizes are slightly off. A version string or a cookie moves a
 * message by a few bytes, and a learner that has seen only exact sizes puts its limits too close.
 */
#pragma once

#include <stdbool.h>

#include "dataset/dataset.h"

/*
 * Fills `blurred`, which needs no preparing, with the rows and their copies, which share a row's
 * weight. Each size of a copy is off by a share whose deviation is `spread`. Returns false and
 * fills nothing if there is nothing to do: a `spread` of 0, no early feature, or rows in plenty.
 */
bool blur_rows(struct dataset *blurred, const struct dataset *data, double spread, uint64_t seed);
