#include "eval/folds.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/rng.h"

/* Rows in a random order within each key, and where each key's rows start. */
struct buckets {
	uint32_t *row;
	size_t *start; /* one more than there are keys */
};

static struct buckets shuffle_by(const int32_t *key, size_t keys, size_t rows, struct rng *rng)
{
	struct buckets buckets = { mem_alloc(rows, sizeof(*buckets.row)),
				   mem_alloc(keys + 2, sizeof(*buckets.start)) };

	for (size_t row = 0; row < rows; row++)
		buckets.start[key[row] + 2]++;
	for (size_t k = 2; k < keys + 2; k++)
		buckets.start[k] += buckets.start[k - 1];
	for (size_t row = 0; row < rows; row++)
		buckets.row[buckets.start[key[row] + 1]++] = row;
	for (size_t k = 0; k < keys; k++)
		rng_shuffle(rng, buckets.row + buckets.start[k],
			    buckets.start[k + 1] - buckets.start[k]);
	return buckets;
}

static void buckets_free(struct buckets *buckets)
{
	free(buckets->row);
	free(buckets->start);
}

static size_t bucket_size(const struct buckets *buckets, size_t key)
{
	return buckets->start[key + 1] - buckets->start[key];
}

static void deal_rows(struct folds *folds, const struct dataset *data, struct rng *rng)
{
	struct buckets classes = shuffle_by(data->label, data->classes.count, data->rows, rng);

	for (size_t i = 0; i < data->rows; i++)
		folds->of_row[classes.row[i]] = i % folds->count;
	buckets_free(&classes);
}

static int larger_first(const void *a, const void *b, void *buckets)
{
	size_t size_a = bucket_size(buckets, *(const uint32_t *)a);
	size_t size_b = bucket_size(buckets, *(const uint32_t *)b);

	return (size_a < size_b) - (size_a > size_b);
}

/* How much of each class, and of all rows, each fold has so far. */
struct loads {
	size_t folds;
	size_t classes;
	double *row_share; /* by class: 1 over its rows */
	double *of_class;  /* a line for each fold */
	size_t *rows;
};

/* The fold that has least of the classes of these rows, and then the fewest rows. */
static uint32_t emptiest_fold(const struct loads *loads, const struct dataset *data,
			      const uint32_t *rows, size_t count)
{
	double least = 0;
	uint32_t best = 0;

	for (uint32_t fold = 0; fold < loads->folds; fold++) {
		const double *load = loads->of_class + fold * loads->classes;
		double overlap = 0;

		for (size_t i = 0; i < count; i++)
			overlap +=
				load[data->label[rows[i]]] * loads->row_share[data->label[rows[i]]];
		if (!fold || overlap < least ||
		    (overlap == least && loads->rows[fold] < loads->rows[best])) {
			least = overlap;
			best = fold;
		}
	}
	return best;
}

static void deal_groups(struct folds *folds, const struct dataset *data, struct rng *rng)
{
	size_t count = data->groups.count, classes = data->classes.count;
	struct buckets groups = shuffle_by(data->group, count, data->rows, rng);
	struct loads loads = { folds->count, classes, mem_alloc(classes, sizeof(double)),
			       mem_alloc(folds->count * classes, sizeof(double)),
			       mem_alloc(folds->count, sizeof(size_t)) };
	uint32_t *order = mem_alloc(count, sizeof(*order));

	for (size_t row = 0; row < data->rows; row++)
		loads.row_share[data->label[row]]++;
	for (size_t c = 0; c < classes; c++)
		loads.row_share[c] = 1 / MAX(loads.row_share[c], 1);
	for (size_t g = 0; g < count; g++)
		order[g] = g;
	rng_shuffle(rng, order, count);
	qsort_r(order, count, sizeof(*order), larger_first, &groups);

	for (size_t g = 0; g < count; g++) {
		const uint32_t *rows = groups.row + groups.start[order[g]];
		size_t size = bucket_size(&groups, order[g]);
		uint32_t fold = emptiest_fold(&loads, data, rows, size);

		loads.rows[fold] += size;
		for (size_t i = 0; i < size; i++) {
			int32_t label = data->label[rows[i]];

			folds->of_row[rows[i]] = fold;
			loads.of_class[fold * classes + label] += loads.row_share[label];
		}
	}
	free(order);
	free(loads.rows);
	free(loads.of_class);
	free(loads.row_share);
	buckets_free(&groups);
}

size_t folds_count_groups(const struct dataset *data)
{
	bool *seen = mem_alloc(data->groups.count, sizeof(*seen));
	size_t count = 0, row = 0;

	for (; row < data->rows && data->group[row] >= 0; row++) {
		count += !seen[data->group[row]];
		seen[data->group[row]] = true;
	}
	free(seen);
	return row == data->rows ? count : 0;
}

int folds_make(struct folds *folds, const struct dataset *data, uint32_t wanted, bool by_group,
	       uint64_t seed)
{
	size_t units = by_group ? folds_count_groups(data) : data->rows;
	struct rng rng = rng_seed(seed, 0);

	*folds = (struct folds){ MIN(wanted, units) };
	if (units < 2 && by_group)
		return err_set(
			"holding out captures needs labelled flows from two or more; add another");
	if (folds->count < 2)
		return err_set("cross-validation needs two rows and two folds at least");
	folds->of_row = mem_alloc(data->rows, sizeof(*folds->of_row));
	(by_group ? deal_groups : deal_rows)(folds, data, &rng);
	return 0;
}

size_t folds_count_unlearnable(const struct folds *folds, const struct dataset *data)
{
	struct {
		size_t rows;
		uint32_t fold;
		bool spread;
	} *class = mem_alloc(data->classes.count, sizeof(*class));
	size_t count = 0;

	for (size_t row = 0; row < data->rows; row++) {
		typeof(class) own = &class[data->label[row]];

		own->spread |= own->rows++ && own->fold != folds->of_row[row];
		own->fold = folds->of_row[row];
	}
	for (size_t c = 0; c < data->classes.count; c++)
		count += class[c].spread ? 0 : class[c].rows;
	free(class);
	return count;
}

void folds_free(struct folds *folds)
{
	free(folds->of_row);
	*folds = (struct folds){ 0 };
}

uint32_t *folds_sample(const struct dataset *data, size_t per_class, uint64_t seed, size_t *count)
{
	struct rng rng = rng_seed(seed, 1);
	struct buckets classes = shuffle_by(data->label, data->classes.count, data->rows, &rng);
	uint32_t *rows = mem_alloc(data->rows, sizeof(*rows));

	/* Marks the chosen rows, and then lists them in the same array. */
	for (size_t c = 0; c < data->classes.count; c++)
		for (size_t i = 0; i < MIN(per_class, bucket_size(&classes, c)); i++)
			rows[classes.row[classes.start[c] + i]] = true;
	*count = 0;
	for (size_t row = 0; row < data->rows; row++)
		if (rows[row])
			rows[(*count)++] = row;
	buckets_free(&classes);
	return rows;
}
