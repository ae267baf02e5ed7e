/* The array form of a model's stages: the root for payload segment N is node N. */
#pragma once

#include "flow.h"

#define WALKER_MAX_NODES 32768
#define WALKER_MAX_DEPTH 32
#define WALKER_MAX_FLOWS 65536
#define WALKER_FEATURES 16 /* the `early` ones, in their order */

struct walker_node {
	__s32 threshold;
	__u16 left; /* 0 in a leaf */
	__u16 right;
	__u16 feature;
	__u16 answer;
};
