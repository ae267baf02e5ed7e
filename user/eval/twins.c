#include "eval/twins.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/rng.h"

/* A hash set of the distinct rows of a dataset. */
struct row_set {
	const struct dataset *data;
	struct slot {
		uint32_t rows; /* that are alike; 0 in an empty slot */
		uint32_t first;
		bool spread; /* over several folds */
	} * slot;
	size_t slots;
};

/* Equal for equal values, whatever the sign of a zero or the bits of a NAN. */
static uint64_t value_bits(double value)
{
	uint64_t bits;

	value = isnan(value) ? INFINITY : value + 0.0;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static bool alike(const double *a, const double *b, size_t count)
{
	for (size_t f = 0; f < count; f++)
		if (value_bits(a[f]) != value_bits(b[f]))
			return false;
	return true;
}

/* The slot that holds these values, or else the empty one where they belong. */
static struct slot *find(const struct row_set *set, const double *values)
{
	size_t width = set->data->features.count, at;
	struct rng hash = { 0 };

	for (size_t f = 0; f < width; f++)
		hash.state = rng_next(&hash) ^ value_bits(values[f]);
	at = rng_below(&hash, set->slots);
	while (set->slot[at].rows &&
	       !alike(dataset_row(set->data, set->slot[at].first), values, width))
		at = (at + 1) % set->slots;
	return &set->slot[at];
}

/* `folds` may be NULL. */
static struct row_set collect(const struct dataset *data, const struct folds *folds)
{
	struct row_set set = { data, .slots = 2 * data->rows + 1 };

	set.slot = mem_alloc(set.slots, sizeof(*set.slot));
	for (size_t row = 0; row < data->rows; row++) {
		struct slot *slot = find(&set, dataset_row(data, row));

		if (!slot->rows++)
			slot->first = row;
		slot->spread |= folds && folds->of_row[slot->first] != folds->of_row[row];
	}
	return set;
}

size_t twins_between(const struct dataset *train, const struct dataset *test)
{
	struct row_set set = collect(train, NULL);
	size_t twins = 0;

	for (size_t row = 0; row < test->rows; row++)
		twins += find(&set, dataset_row(test, row))->rows > 0;
	free(set.slot);
	return twins;
}

size_t twins_across_folds(const struct dataset *data, const struct folds *folds)
{
	struct row_set set = collect(data, folds);
	size_t twins = 0;

	for (size_t at = 0; at < set.slots; at++)
		twins += set.slot[at].spread ? set.slot[at].rows : 0;
	free(set.slot);
	return twins;
}
