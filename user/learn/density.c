#include "learn/density.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/rng.h"
#include "learn/curve.h"
#include "learn/saved.h"
#include "learn/vector.h"

#define PARALLEL_VALUES 100000
#define COLUMNS_A_PASS 6 /* most of a cache line of each row, and four tasks for 22 features */
#define PRIOR_SMOOTHING 1
/* Values are held within this, so that no difference between two overflows. */
#define MAX_VALUE 1e300
/* Above any position, since a feature has fewer distinct values. */
#define MAX_POSITION 1e10
#define FAR_POSITION 1e15

/* A feature's position is its distance from `low`, in units of `precision`. */
struct axis {
	double low;
	double precision; /* the mean gap between distinct values; 0 for a feature that is not used
			   */
	struct curve_kernels *kernels; /* for each class; one of no weight has none */
	struct curve *curve;
};

struct density {
	size_t features;
	size_t classes;
	bool logarithm;
	double floor;
	size_t entries; /* of all curves */
	struct bayes_prior prior;
	struct axis *axis;
};

static struct density *density_new(size_t features, size_t classes)
{
	struct density *density = mem_alloc(1, sizeof(*density));

	*density = (struct density){ features, classes,
				     .axis = mem_alloc(features, sizeof(struct axis)) };
	return density;
}

static void axis_allocate(struct axis *axis, size_t classes)
{
	axis->kernels = mem_alloc(classes, sizeof(*axis->kernels));
	axis->curve = mem_alloc(classes, sizeof(*axis->curve));
}

/* log() is several times quicker than log1p(), and as good unless the value is tiny. */
static inline double transform(const struct density *density, double value)
{
	double size = fabs(value);

	if (!density->logarithm)
		return size > MAX_VALUE ? copysign(MAX_VALUE, value) : value;
	return copysign(((size < 1e-4) & (size > 0)) ? log1p(size) : log(1 + size), value);
}

/* Safe from several threads. */
static int tabulate(struct density *density, struct axis *axis, size_t class_id)
{
	size_t entries =
		curve_tabulate(&axis->curve[class_id], &axis->kernels[class_id], density->floor);

	if (__atomic_add_fetch(&density->entries, entries, __ATOMIC_RELAXED) > BAYES_MAX_CELLS)
		return bayes_refuse_size();
	return 0;
}

/* The positions of one feature in the rows of one class. */
struct sample {
	double *position;
	double *weight;
	size_t count;
};

/* The distance from the lowest position to the highest. */
VECTORISED static double span(const struct sample *sample, double *lowest)
{
	double low = INFINITY, high = -INFINITY;

#pragma omp simd reduction(min : low) reduction(max : high)
	for (size_t i = 0; i < sample->count; i++) {
		low = sample->position[i] < low ? sample->position[i] : low;
		high = sample->position[i] > high ? sample->position[i] : high;
	}
	*lowest = low + 0.0; /* -0 becomes 0 */
	return high - low;
}

static void fit_gaussian(struct curve_kernels *kernels, const struct sample *sample)
{
	double total = 0, sum = 0, squares = 0;

	for (size_t i = 0; i < sample->count; i++) {
		total += sample->weight[i];
		sum += sample->weight[i] * sample->position[i];
	}
	kernels->origin = sum / total;
	for (size_t i = 0; i < sample->count; i++) {
		double gap = sample->position[i] - kernels->origin;

		squares += sample->weight[i] * gap * gap;
	}
	kernels->deviation = fmax(sqrt(squares / total), CURVE_MIN_DEVIATION);
	bayes_tally_from(&kernels->slots, &total, 1);
}

static void fit_kernels(struct curve_kernels *kernels, const struct sample *sample, double width)
{
	double low, range = span(sample, &low), total = 0, scale, *weights;
	size_t slots;

	for (size_t i = 0; i < sample->count; i++)
		total += sample->weight[i];
	kernels->origin = low;
	kernels->deviation = fmax(range * fmax(fmin(width / sqrt(total), 1),
					       CURVE_SLOTS_PER_DEVIATION / (CURVE_MAX_SLOTS - 1.0)),
				  CURVE_MIN_DEVIATION);
	scale = CURVE_SLOTS_PER_DEVIATION / kernels->deviation;
	slots = lrint(range * scale) + 1;
	weights = mem_alloc(slots, sizeof(*weights));
	for (size_t i = 0; i < sample->count; i++)
		weights[lrint((sample->position[i] - low) * scale)] += sample->weight[i];
	bayes_tally_from(&kernels->slots, weights, slots);
	free(weights);
}

/*
 * Linear counting (Whang, Vander-Zanden and Taylor, 1990), which needs no sort. With this many bits
 * it is exact for a few values, and within a few in a thousand for many.
 */
static double count_distinct(const struct sample *all)
{
	int shift = __builtin_clzll(16 * all->count | UINT16_MAX);
	size_t words = (1ULL << (64 - shift)) / 64, set = 0;
	uint64_t *bitmap = mem_alloc(words, sizeof(*bitmap));

	for (size_t i = 0; i < all->count; i++) {
		double value = all->position[i] + 0.0; /* -0 becomes 0 */
		struct rng mixer;
		uint64_t bit;

		memcpy(&mixer.state, &value, sizeof(value));
		bit = rng_next(&mixer) >> shift;
		set += !(bitmap[bit / 64] >> bit % 64 & 1);
		bitmap[bit / 64] |= 1ULL << bit % 64;
	}
	free(bitmap);
	return round(-64.0 * words * log1p(-(double)set / (64 * words)));
}

/* Sets the axis, and turns values into positions on it. False if the feature does not vary. */
static bool place_values(struct axis *axis, struct sample *all)
{
	double low, precision = span(all, &low) / fmax(count_distinct(all) - 1, 1);
	double *position = all->position, scale = 1 / precision;
	size_t count = all->count;

	if (precision < DBL_MIN)
		return false;
	axis->low = low;
	axis->precision = precision;
#pragma omp simd
	for (size_t i = 0; i < count; i++)
		position[i] = (position[i] - low) * scale;
	return true;
}

/* Copies some neighbouring features to a column each, with the rows in the order of `by_class`. */
static void read_columns(const struct dataset *data, size_t first, size_t width,
			 const uint32_t *by_class, double *columns)
{
	for (size_t i = 0; i < data->rows; i++) {
		const double *row = dataset_row(data, by_class[i]) + first;

		for (size_t f = 0; f < width; f++)
			columns[f * data->rows + i] = row[f];
	}
}

/* Cuts the column in `all` down to its known values. Class c ends at end[c]. */
static void keep_known(const struct density *density, const double *weight, const size_t *class_end,
		       struct sample *all, size_t *end)
{
	size_t count = 0, i = 0;

	for (size_t c = 0; c < density->classes; end[c++] = count) {
		for (; i < class_end[c]; i++) {
			all->position[count] = all->position[i];
			all->weight[count] = weight[i];
			count += !isnan(all->position[i]) && weight[i] > 0;
		}
	}
	for (i = 0; i < count; i++)
		all->position[i] = transform(density, all->position[i]);
	all->count = count;
}

/* A class in which the feature is always missing takes the density of all classes together. */
static int fit_classes(struct density *density, struct axis *axis, const struct sample *all,
		       const size_t *end, double kernel_width)
{
	axis_allocate(axis, density->classes);
	for (size_t c = 0, first = 0; c < density->classes; first = end[c++]) {
		struct sample own = { all->position + first, all->weight + first, end[c] - first };
		const struct sample *sample = own.count ? &own : all;

		if (density->prior.weight[c] <= 0)
			continue;
		if (kernel_width > 0)
			fit_kernels(&axis->kernels[c], sample, kernel_width);
		else
			fit_gaussian(&axis->kernels[c], sample);
		if (tabulate(density, axis, c))
			return -1;
	}
	return 0;
}

static int fit_axes(struct density *density, const struct dataset *data, double kernel_width)
{
	uint32_t *by_class = dataset_order_by_class(data);
	double *weight = mem_resize(NULL, data->rows, sizeof(*weight));
	size_t class_end[DATASET_MAX_CLASSES] = { 0 };
	int result = 0;

	for (size_t i = 0; i < data->rows; i++) {
		weight[i] = data->weight[by_class[i]];
		class_end[data->label[by_class[i]]] = i + 1;
	}
#pragma omp parallel reduction(| : result) if (data->rows * density->features > PARALLEL_VALUES)
	{
		double *columns =
			mem_alloc_aligned(data->rows, (COLUMNS_A_PASS + 1) * sizeof(double));
		size_t end[DATASET_MAX_CLASSES];

#pragma omp for schedule(dynamic)
		for (size_t first = 0; first < density->features; first += COLUMNS_A_PASS) {
			size_t width = MIN(COLUMNS_A_PASS, density->features - first);

			read_columns(data, first, width, by_class, columns);
			for (size_t f = 0; !result && f < width; f++) {
				struct sample all = { columns + f * data->rows,
						      columns + COLUMNS_A_PASS * data->rows };
				struct axis *axis = &density->axis[first + f];

				keep_known(density, weight, class_end, &all, end);
				if (place_values(axis, &all))
					result =
						fit_classes(density, axis, &all, end, kernel_width);
			}
		}
		free(columns);
	}
	free(weight);
	free(by_class);
	return result;
}

void *density_train(const struct dataset *data, const struct density_settings *settings)
{
	struct density *density = density_new(data->features.count, data->classes.count);

	density->logarithm = settings->logarithm;
	density->floor = settings->floor;
	bayes_prior_fit(&density->prior, density->classes, data->label, data->weight, data->rows,
			PRIOR_SMOOTHING);
	if (!fit_axes(density, data, settings->kernel_width))
		return density;
	density_free(density);
	return NULL;
}

/*
 * Adds one feature's evidence to a line of scores for each class. A missing value, like a far one,
 * gets the floor in every class, and so changes nothing.
 */
static void add_evidence(const struct density *density, size_t feature, const double *rows,
			 size_t count, float *scores)
{
	const struct axis *axis = &density->axis[feature];
	double scale = 1 / axis->precision;
	float position[CURVE_BATCH] = { 0 };

	for (size_t i = 0; i < count; i++) {
		double place =
			(transform(density, rows[i * density->features + feature]) - axis->low) *
			scale;

		position[i] = fabs(place) < FAR_POSITION ? place : FAR_POSITION;
	}
	for (size_t c = 0; c < density->classes; c++)
		if (axis->kernels[c].slots.count)
			curve_add(&axis->curve[c], position, scores + c * CURVE_BATCH);
}

void density_predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct density *density = state;
	size_t classes = density->classes;
	float *scores = mem_resize(NULL, classes * CURVE_BATCH, sizeof(*scores));
	float score[DATASET_MAX_CLASSES];

	for (size_t first = 0; first < count; first += CURVE_BATCH) {
		size_t batch = MIN(CURVE_BATCH, count - first);

		memset(scores, 0, classes * CURVE_BATCH * sizeof(*scores));
		for (size_t f = 0; f < density->features; f++)
			if (density->axis[f].precision > 0)
				add_evidence(density, f, rows + first * density->features, batch,
					     scores);
		for (size_t i = 0; i < batch; i++) {
			for (size_t c = 0; c < classes; c++)
				score[c] = density->prior.log_p[c] + scores[c * CURVE_BATCH + i];
			bayes_normalise(score, classes, probabilities + (first + i) * classes);
		}
	}
	free(scores);
}

static json_t *save_axis(const struct density *density, const struct axis *axis)
{
	json_t *saved = json_object(), *list;

	saved_put_real(saved, "precision", axis->precision);
	if (axis->precision <= 0)
		return saved;
	saved_put_real(saved, "low", axis->low);
	list = json_array();
	for (size_t c = 0; c < density->classes; c++) {
		json_t *item = json_object();

		json_array_append_new(list, item);
		if (density->prior.weight[c] <= 0)
			continue;
		saved_put_real(item, "origin", axis->kernels[c].origin);
		saved_put_real(item, "deviation", axis->kernels[c].deviation);
		bayes_tally_save(&axis->kernels[c].slots, item);
	}
	json_object_set_new(saved, "kernels", list);
	return saved;
}

json_t *density_save(const void *state)
{
	const struct density *density = state;
	json_t *saved = json_object(), *list = json_array();

	saved_put_int(saved, "log", density->logarithm);
	saved_put_real(saved, "floor", density->floor);
	bayes_prior_save(&density->prior, saved);
	for (size_t f = 0; f < density->features; f++)
		json_array_append_new(list, save_axis(density, &density->axis[f]));
	json_object_set_new(saved, "axes", list);
	return saved;
}

static int load_kernels(struct curve_kernels *kernels, const json_t *saved)
{
	if (saved_get_real(saved, "origin", 0, MAX_POSITION, &kernels->origin) ||
	    saved_get_real(saved, "deviation", CURVE_MIN_DEVIATION, MAX_POSITION,
			   &kernels->deviation) ||
	    bayes_tally_load(&kernels->slots, saved, CURVE_MAX_SLOTS))
		return -1;
	return kernels->slots.count ? 0 : err_set("a class has no kernel");
}

static int load_axis(struct density *density, struct axis *axis, const json_t *saved)
{
	const json_t *list;

	if (saved_get_real(saved, "precision", 0, DBL_MAX, &axis->precision))
		return -1;
	if (axis->precision <= 0)
		return 0;
	list = saved_get_list(saved, "kernels", density->classes, density->classes);
	if (!list || saved_get_real(saved, "low", -MAX_VALUE, MAX_VALUE, &axis->low))
		return -1;
	axis_allocate(axis, density->classes);
	for (size_t c = 0; c < density->classes; c++)
		if (density->prior.weight[c] > 0 &&
		    (load_kernels(&axis->kernels[c], json_array_get(list, c)) ||
		     tabulate(density, axis, c)))
			return -1;
	return 0;
}

static int load_density(struct density *density, const json_t *saved)
{
	const json_t *list = saved_get_list(saved, "axes", density->features, density->features);
	size_t logarithm;

	if (!list || saved_get_size(saved, "log", 0, 1, &logarithm) ||
	    saved_get_real(saved, "floor", DENSITY_MIN_FLOOR, 1, &density->floor) ||
	    bayes_prior_load(&density->prior, saved, density->classes, PRIOR_SMOOTHING))
		return -1;
	density->logarithm = logarithm;
	for (size_t f = 0; f < density->features; f++)
		if (load_axis(density, &density->axis[f], json_array_get(list, f)))
			return err_prefix("axis %zu", f + 1);
	return 0;
}

void *density_load(const json_t *saved, const struct learner_shape *shape)
{
	struct density *density = density_new(shape->features->count, shape->classes->count);

	if (!load_density(density, saved))
		return density;
	density_free(density);
	return NULL;
}

static void describe_kernels(const struct axis *axis, const struct curve_kernels *kernels,
			     const char *class_name, FILE *out)
{
	const struct bayes_tally *slots = &kernels->slots;
	double total = 0, sum = 0, mean;

	for (size_t i = 0; i < slots->count; i++) {
		total += slots->weight[i];
		sum += slots->weight[i] * slots->cell[i];
	}
	mean = kernels->origin + sum / total * kernels->deviation / CURVE_SLOTS_PER_DEVIATION;
	fprintf(out, "%13.6g%13.6g%9zu  %s\n", axis->low + mean * axis->precision,
		kernels->deviation * axis->precision, slots->count, class_name);
}

void density_describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct density *density = state;

	bayes_prior_describe(&density->prior, shape->classes, out);
	for (size_t f = 0; f < density->features; f++) {
		const struct axis *axis = &density->axis[f];

		if (axis->precision <= 0) {
			fprintf(out, "\n%s: not used\n", shape->features->name[f]);
			continue;
		}
		fprintf(out, density->logarithm ? "\nlog(1 + %s):\n" : "\n%s:\n",
			shape->features->name[f]);
		fputs("         mean    deviation  kernels  class\n", out);
		for (size_t c = 0; c < density->classes; c++)
			if (axis->kernels[c].slots.count)
				describe_kernels(axis, &axis->kernels[c], shape->classes->name[c],
						 out);
	}
}

void density_free(void *state)
{
	struct density *density = state;

	if (!density)
		return;
	for (struct axis *axis = density->axis; axis < density->axis + density->features; axis++) {
		for (size_t c = 0; axis->kernels && c < density->classes; c++) {
			bayes_tally_free(&axis->kernels[c].slots);
			free(axis->curve[c].entry);
		}
		free(axis->kernels);
		free(axis->curve);
	}
	bayes_prior_free(&density->prior);
	free(density->axis);
	free(density);
}
