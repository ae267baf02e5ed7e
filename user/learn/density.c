#include "learn/density.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "learn/curve.h"
#include "learn/ranks.h"
#include "learn/saved.h"

#define PARALLEL_VALUES 100000
#define PRIOR_SMOOTHING 1
/* Values are held within this, so that no difference between two overflows. */
#define MAX_VALUE 1e300
/* Above any position, since a feature has fewer distinct values. */
#define MAX_POSITION 1e10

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

/* log() is several times quicker than log1p(), and from 1 up it is as exact. */
static double transform(const struct density *density, double value)
{
	if (density->logarithm)
		return copysign(fabs(value) < 1 ? log1p(fabs(value)) : log(1 + fabs(value)), value);
	return fabs(value) > MAX_VALUE ? copysign(MAX_VALUE, value) : value;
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
	double low = INFINITY, high = 0, total = 0, range, scale, *weights;
	size_t slots;

	for (size_t i = 0; i < sample->count; i++) {
		low = sample->position[i] < low ? sample->position[i] : low;
		high = sample->position[i] > high ? sample->position[i] : high;
		total += sample->weight[i];
	}
	range = high - low;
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

/* Sets the axis, and returns the position of each rank; NULL if the feature does not vary. */
static double *place_values(const struct density *density, struct axis *axis,
			    const struct ranks_column *column)
{
	double *position, precision;

	if (column->distinct < 2)
		return NULL;
	axis->low = transform(density, column->value[0]);
	precision = (transform(density, column->value[column->distinct - 1]) - axis->low) /
		    (column->distinct - 1);
	if (precision < DBL_MIN)
		return NULL;
	axis->precision = precision;
	position = mem_resize(NULL, column->distinct, sizeof(*position));
	for (size_t rank = 0; rank < column->distinct; rank++)
		position[rank] = (transform(density, column->value[rank]) - axis->low) / precision;
	return position;
}

/* Puts the known values in `all`, class by class. Class c ends at end[c]. */
static void group_by_class(struct sample *all, size_t *end, const struct dataset *data,
			   const uint32_t *rank, const double *position)
{
	for (size_t row = 0; row < data->rows; row++)
		end[data->label[row] + 1] += rank[row] != RANK_MISSING && data->weight[row] > 0;
	for (size_t c = 0; c < data->classes.count; c++)
		end[c + 1] += end[c];
	all->count = end[data->classes.count];
	all->position = mem_resize(NULL, all->count, sizeof(*all->position));
	all->weight = mem_resize(NULL, all->count, sizeof(*all->weight));
	for (size_t row = 0; row < data->rows; row++) {
		if (rank[row] == RANK_MISSING || data->weight[row] <= 0)
			continue;
		all->position[end[data->label[row]]] = position[rank[row]];
		all->weight[end[data->label[row]]++] = data->weight[row];
	}
}

/* A class in which the feature is always missing takes the density of all classes together. */
static int fit_classes(struct density *density, struct axis *axis, const struct sample *all,
		       const size_t *end, double kernel_width)
{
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

static int fit_axis(struct density *density, struct axis *axis, const struct dataset *data,
		    const struct ranks_column *column, double kernel_width)
{
	double *position = place_values(density, axis, column);
	struct sample all;
	size_t *end;
	int result = 0;

	if (!position)
		return 0;
	end = mem_alloc(density->classes + 1, sizeof(*end));
	group_by_class(&all, end, data, column->rank, position);
	axis_allocate(axis, density->classes);
	if (all.count)
		result = fit_classes(density, axis, &all, end, kernel_width);
	else
		axis->precision = 0;
	free(all.position);
	free(all.weight);
	free(position);
	free(end);
	return result;
}

void *density_train(const struct dataset *data, const struct density_settings *settings)
{
	struct density *density = density_new(data->features.count, data->classes.count);
	struct ranks ranks;
	int failed = 0;

	density->logarithm = settings->logarithm;
	density->floor = settings->floor;
	bayes_prior_fit(&density->prior, density->classes, data->label, data->weight, data->rows,
			PRIOR_SMOOTHING);
	ranks_make(&ranks, data);
#pragma omp parallel for schedule(dynamic) \
	reduction(|                        \
		  : failed) if (data->rows * density->features > PARALLEL_VALUES)
	for (size_t f = 0; f < density->features; f++)
		failed |= fit_axis(density, &density->axis[f], data, &ranks.column[f],
				   settings->kernel_width);
	ranks_free(&ranks);
	if (!failed)
		return density;
	density_free(density);
	return NULL;
}

static void add_evidence(const struct density *density, const struct axis *axis, double value,
			 float *score)
{
	double position = (transform(density, value) - axis->low) / axis->precision;

	if (fabs(position) > FLT_MAX)
		return;
	for (size_t c = 0; c < density->classes; c++)
		if (axis->curve[c].log_p)
			score[c] += curve_log_p(&axis->curve[c], position);
}

void density_predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct density *density = state;
	float score[DATASET_MAX_CLASSES];

	for (size_t i = 0; i < count; i++, rows += density->features) {
		memcpy(score, density->prior.log_p, density->classes * sizeof(*score));
		for (size_t f = 0; f < density->features; f++)
			if (density->axis[f].precision > 0 && !isnan(rows[f]))
				add_evidence(density, &density->axis[f], rows[f], score);
		bayes_normalise(score, density->classes, probabilities + i * density->classes);
	}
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
			free(axis->curve[c].log_p);
		}
		free(axis->kernels);
		free(axis->curve);
	}
	bayes_prior_free(&density->prior);
	free(density->axis);
	free(density);
}
