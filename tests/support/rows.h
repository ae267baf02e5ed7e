/* Small datasets and trained states, for the tests of single learners. */
#pragma once

#include "learn/learner.h"

/* `cells` has for each row its features and then its class. It may be NULL if there is no row. */
struct dataset rows_make(size_t features, size_t classes, size_t rows, const double *cells);

/* `settings` is "" or NAME=VALUE words, which change the defaults or those of the paper. */
void *rows_train(const struct learner *learner, const struct dataset *data, bool paper,
		 const char *settings);

/* Fails the test unless the two are that near. */
#define assert_near(actual, expected, tolerance) \
	rows_assert_near(actual, expected, tolerance, __FILE__, __LINE__)
void rows_assert_near(double actual, double expected, double tolerance, const char *file, int line);
