/*
 * Supervised discretisation (Fayyad and Irani, 1993): cut where class entropy falls most, and go on
 * cutting while the minimum description length falls too.
 */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "learn/column.h"

/* So that every bin, and the code for a missing value, fit 16 bits. */
#define DISCRETISER_MAX_CUTS (UINT16_MAX - 2)

/* Bin b holds the values above at[b - 1], up to and including at[b]. */
struct cuts {
	double *at; /* ascending; owned */
	size_t count;
};

/* The code of a missing value, one past the last bin. */
static inline uint32_t cuts_missing(const struct cuts *cuts)
{
	return cuts->count + 1;
}

static inline uint32_t cuts_bin(const struct cuts *cuts, double value)
{
	const double *low = cuts->at;

	if (isnan(value))
		return cuts_missing(cuts);
	if (!cuts->count)
		return 0;
	for (size_t left = cuts->count; left > 1; left -= left / 2)
		low += (low[left / 2 - 1] < value) * (left / 2);
	return low - cuts->at + (*low < value);
}

/* The description of a cut picks one place among these. */
enum discretiser_places {
	DISCRETISER_BETWEEN_ROWS,   /* as Fayyad and Irani have it */
	DISCRETISER_BETWEEN_VALUES, /* cheaper where values repeat, so it cuts more finely */
};

/* Training rows with each value replaced by its bin. */
struct binned {
	size_t rows;
	size_t features;
	size_t classes;
	const int32_t *label; /* borrowed, as `weight` is */
	const double *weight;
	enum discretiser_places places;
	struct cuts *cuts; /* for each feature */
	uint16_t *bin;	   /* feature by feature; a row of no weight has only missing values */
};

static inline uint16_t *binned_column(const struct binned *binned, size_t feature)
{
	return binned->bin + feature * binned->rows;
}

/* Discretises every feature. `binned` needs no preparing, and borrows from `data`. */
void discretiser_run(struct binned *binned, const struct dataset *data,
		     enum discretiser_places places);
/* The same for columns that are sorted already. The caller sets the members down to `places`. */
void discretiser_run_sorted(struct binned *binned, const struct column *columns);
void binned_free(struct binned *binned);

/*
 * The one cut of least entropy that leaves `min_rows` on each side, whatever MDL says of it.
 * Returns its information gain in nats, times the column's weight; 0 if there is no such cut.
 */
double discretiser_best_cut(const struct column *column, const double *weight, size_t classes,
			    size_t min_rows, double *cut);
