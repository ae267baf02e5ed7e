/* The cross-validated error of discretised naive Bayes, without training a model for each fold. */
#pragma once

#include "learn/discretiser.h"

/* The weight of the rows that it gets wrong, over stratified folds. There are 256 at most. */
double bayes_cross_errors(const struct binned *binned, size_t folds, double alpha);
