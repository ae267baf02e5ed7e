#include "learn/scaler.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/saved.h"
#include "learn/vector.h"

/* The logarithm is taken in units of a feature's least magnitude, but none finer than this. */
#define UNIT_MIN 1e-9
/* A range this small beside the values themselves would be lost in a float's logarithm. */
#define NARROW_RANGE 1e-3
/* Below this, a deviation is the rounding of a constant. */
#define DEVIATION_MIN 1e-6

struct extent {
	double low;
	double high;
	double least_magnitude; /* but for 0 */
};

struct moments {
	double weight;
	double sum;
	double squares;
};

/* The first half of scaling, which leaves missing values as NAN. */
VECTORISED static void compress(const struct scaler *scaler, const double *rows, size_t count,
				float *restrict block)
{
	size_t features = scaler->features;
	size_t width = vector_width(count);

	for (size_t f = 0; f < features; f++) {
		double origin = scaler->origin[f], gain = scaler->gain[f];
		float *line = block + f * width;

#pragma omp simd
		for (size_t i = 0; i < count; i++) {
			float value = (rows[i * features + f] - origin) * gain;

			value = value > FLT_MAX ? FLT_MAX : value;
			line[i] = value < -FLT_MAX ? -FLT_MAX : value;
		}
		for (size_t i = count; i < width; i++)
			line[i] = line[count - 1];
	}
	if (scaler->log)
		vector_signed_log(block, features * width);
}

VECTORISED static void standardise(const struct scaler *scaler, float *block, size_t width)
{
	for (size_t f = 0; f < scaler->features; f++, block += width) {
		float centre = scaler->centre[f], stretch = scaler->stretch[f];
		float missing = scaler->missing[f];

#pragma omp simd
		for (size_t i = 0; i < width; i++) {
			float value = (block[i] - centre) * stretch;

			block[i] = isnan(value) ? missing
						: vector_clamp(value, -SCALER_LIMIT, SCALER_LIMIT);
		}
	}
	for (size_t i = 0; i < width; i++)
		block[i] = 1;
}

void scaler_apply(const struct scaler *scaler, const double *rows, size_t count, float *block)
{
	compress(scaler, rows, count, block);
	standardise(scaler, block, vector_width(count));
}

static struct extent *measure_extents(const struct dataset *data)
{
	size_t features = data->features.count;
	struct extent *extents = mem_alloc(features, sizeof(*extents));

	for (size_t f = 0; f < features; f++)
		extents[f] = (struct extent){ INFINITY, -INFINITY, 1 };
	for (size_t row = 0; row < data->rows; row++) {
		const double *values = dataset_row(data, row);

		for (size_t f = 0; data->weight[row] > 0 && f < features; f++) {
			struct extent *extent = &extents[f];
			double magnitude = values[f] ? __builtin_fabs(values[f]) : 1;

			extent->low = MIN(values[f], extent->low);
			extent->high = MAX(values[f], extent->high);
			extent->least_magnitude = MIN(magnitude, extent->least_magnitude);
		}
	}
	return extents;
}

static void choose_origin_and_gain(struct scaler *scaler, size_t f, const struct extent *extent)
{
	double range = extent->high - extent->low;

	if (!(range > DBL_MIN))
		return;
	if (scaler->log && range > NARROW_RANGE * fabs(extent->low)) {
		scaler->gain[f] =
			1 / MAX(extent->least_magnitude, UNIT_MIN * MIN(range, 1) + DBL_MIN);
		return;
	}
	scaler->origin[f] = extent->low;
	scaler->gain[f] = 1 / MIN(range, DBL_MAX);
}

static struct moments *measure_moments(const struct scaler *scaler, const struct dataset *data)
{
	struct moments *moments = mem_alloc(scaler->features, sizeof(*moments));
	float *block = mem_alloc_aligned(scaler->features * SCALER_BLOCK, sizeof(*block));

	for (size_t first = 0; first < data->rows; first += SCALER_BLOCK) {
		size_t count = MIN(SCALER_BLOCK, data->rows - first);

		compress(scaler, dataset_row(data, first), count, block);
		for (size_t f = 0; f < scaler->features; f++) {
			const float *line = block + f * vector_width(count);
			struct moments sums = moments[f];

			for (size_t i = 0; i < count; i++) {
				double weight = data->weight[first + i];

				if (isnan(line[i]))
					continue;
				sums.weight += weight;
				sums.sum += weight * line[i];
				sums.squares += weight * line[i] * line[i];
			}
			moments[f] = sums;
		}
	}
	free(block);
	return moments;
}

static void choose_centre_and_stretch(struct scaler *scaler, size_t f, enum scaler_kind kind,
				      const struct moments *sums)
{
	double mean = sums->sum / sums->weight;
	double deviation = sqrt(sums->squares / sums->weight - mean * mean);

	if (!scaler->gain[f] || !isfinite(mean))
		return;
	if (kind == SCALER_LOG) {
		scaler->centre[f] = mean;
		scaler->stretch[f] = deviation > DEVIATION_MIN ? 1 / deviation : 0;
		return;
	}
	scaler->centre[f] = kind == SCALER_RANGE ? 0 : 0.5;
	scaler->stretch[f] = kind == SCALER_RANGE ? 1 : 2;
	scaler->missing[f] = (mean - scaler->centre[f]) * scaler->stretch[f];
}

void scaler_fit(struct scaler *scaler, const struct dataset *data, enum scaler_kind kind)
{
	size_t features = data->features.count;
	struct extent *extents = measure_extents(data);
	struct moments *moments;

	*scaler = (struct scaler){
		.features = features,
		.log = kind == SCALER_LOG,
		.origin = mem_alloc(features, sizeof(double)),
		.gain = mem_alloc(features, sizeof(double)),
		.centre = mem_alloc(features, sizeof(float)),
		.stretch = mem_alloc(features, sizeof(float)),
		.missing = mem_alloc(features, sizeof(float)),
	};
	for (size_t f = 0; f < features; f++)
		choose_origin_and_gain(scaler, f, &extents[f]);
	moments = measure_moments(scaler, data);
	for (size_t f = 0; f < features; f++)
		choose_centre_and_stretch(scaler, f, kind, &moments[f]);
	free(moments);
	free(extents);
}

void scaler_free(struct scaler *scaler)
{
	free(scaler->origin);
	free(scaler->gain);
	free(scaler->centre);
	free(scaler->stretch);
	free(scaler->missing);
}

void scaler_save(const struct scaler *scaler, json_t *saved)
{
	json_t *member = json_object();

	saved_put_int(member, "log", scaler->log);
	saved_put_doubles(member, "origin", scaler->origin, scaler->features);
	saved_put_doubles(member, "gain", scaler->gain, scaler->features);
	saved_put_floats(member, "centre", scaler->centre, scaler->features);
	saved_put_floats(member, "stretch", scaler->stretch, scaler->features);
	saved_put_floats(member, "missing", scaler->missing, scaler->features);
	json_object_set_new(saved, "scaler", member);
}

int scaler_load(struct scaler *scaler, const json_t *saved, size_t features)
{
	const json_t *member = json_object_get(saved, "scaler");
	size_t log = 0;

	*scaler = (struct scaler){
		.features = features,
		.origin = saved_get_doubles(member, "origin", features, -DBL_MAX, DBL_MAX),
		.gain = saved_get_doubles(member, "gain", features, 0, DBL_MAX),
		.centre = saved_get_floats(member, "centre", features, -FLT_MAX, FLT_MAX),
		.stretch = saved_get_floats(member, "stretch", features, 0, FLT_MAX),
		.missing =
			saved_get_floats(member, "missing", features, -SCALER_LIMIT, SCALER_LIMIT),
	};
	if (!scaler->origin || !scaler->gain || !scaler->centre || !scaler->stretch ||
	    !scaler->missing || saved_get_size(member, "log", 0, 1, &log))
		return err_prefix("scaler");
	scaler->log = log;
	return 0;
}

void scaler_describe(const struct scaler *scaler, FILE *out)
{
	fprintf(out, "Features are scaled by %s.\n",
		scaler->log ? "their logarithm, to mean 0 and deviation 1"
			    : "their training range");
}
