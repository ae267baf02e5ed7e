/* Trains a network of two sigmoid layers by stochastic gradient descent with momentum. */
#pragma once

#include "learn/points.h"

struct backprop_settings {
	size_t hidden;
	size_t epochs;
	size_t batch; /* rows whose mean gradient makes one step */
	float rate;
	float momentum;
	bool decay;   /* the rate falls in a straight line to 0 */
	bool entropy; /* minimises cross-entropy, and not half the squared error */
	uint64_t seed;
};

/*
 * An epoch shows points->rows rows, each point in proportion to its weight. A layer, which the
 * caller frees, has a row for each input and then one of biases, and a column for each unit.
 */
void backprop_train(const struct points *points, const struct backprop_settings *settings,
		    float **hidden_layer, float **output_layer);
