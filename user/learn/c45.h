/* The parameters of C4.5, which boosting offers too. A trained state is a struct tree. */
#pragma once

#include "learn/tree.h"

/* clang-format off */
#define C45_MAX_DEPTH_PARAM \
	{ "max-depth", "the most tests on a path; 0 for no limit", 0, 0, 0, TREE_MAX_DEPTH, true }
#define C45_PARAMS \
	{ "confidence", "of pruning: lower prunes more, 0 not at all", 0.25, 0.25, 0, 0.5 }, \
	{ "min-leaf", "the fewest rows on each side of a test", 2, 2, 1, 1e9, true }, \
	{ "raising", "1 lets pruning move a subtree up", 1, 1, 0, 1, true }, \
	C45_MAX_DEPTH_PARAM
/* clang-format on */
