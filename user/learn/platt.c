#include "learn/platt.h"

#include <math.h>

#include "base/mem.h"
#include "learn/vector.h"

#define TRIALS_MAX 60
/* Newton's method stops once a step promises less log likelihood than this. */
#define GAIN_MIN 0.01
/* Keeps the Hessian invertible when all outputs are equal. */
#define RIDGE 1e-6

struct fit {
	const struct smo_machine *machine;
	const struct points *points;
	/* Targets a little short of 0 and 1 keep the slope finite where the classes are apart. */
	double target[2];
	float *probability;
};

/* The first and second derivatives of the negative log likelihood. */
struct derivatives {
	double slope;
	double intercept;
	double slope_slope;
	double slope_intercept;
	double intercept_intercept;
};

static struct derivatives differentiate(const struct fit *fit, struct platt line)
{
	const struct smo_machine *machine = fit->machine;
	struct derivatives by = { .slope_slope = RIDGE, .intercept_intercept = RIDGE };

#pragma omp simd
	for (size_t i = 0; i < machine->count; i++)
		fit->probability[i] =
			(float)line.slope * machine->output[i] + (float)line.intercept;
	vector_sigmoid(fit->probability, vector_width(machine->count));
	for (size_t i = 0; i < machine->count; i++) {
		double weight = fit->points->weight[machine->point[i]];
		double output = machine->output[i], p = fit->probability[i];
		double error = weight * (p - fit->target[i < machine->positives]);
		double curvature = weight * p * (1 - p);

		by.slope += error * output;
		by.intercept += error;
		by.slope_slope += curvature * output * output;
		by.slope_intercept += curvature * output;
		by.intercept_intercept += curvature;
	}
	return by;
}

/* Newton's step for the gradient of `at`, under the Hessian of `under`. */
static struct platt newton_step(const struct derivatives *at, const struct derivatives *under)
{
	double determinant = under->slope_slope * under->intercept_intercept -
			     under->slope_intercept * under->slope_intercept;

	return (struct platt){
		(under->slope_intercept * at->intercept - under->intercept_intercept * at->slope) /
			determinant,
		(under->slope_intercept * at->slope - under->slope_slope * at->intercept) /
			determinant,
	};
}

static double promised_gain(const struct derivatives *at, const struct derivatives *under)
{
	struct platt step = newton_step(at, under);

	return -(step.slope * at->slope + step.intercept * at->intercept) / 2;
}

struct platt platt_fit(const struct smo_machine *machine, const struct points *points)
{
	struct fit fit = { machine, points };
	double weight[2] = { 0 }, length = 1;
	struct platt line = { 2, 0 };
	struct derivatives here;

	for (size_t i = 0; i < machine->count; i++)
		weight[i < machine->positives] += points->weight[machine->point[i]];
	fit.target[0] = 1 / (weight[0] + 2);
	fit.target[1] = 1 - 1 / (weight[1] + 2);
	fit.probability = mem_alloc(vector_width(machine->count), sizeof(float));
	here = differentiate(&fit, line);
	for (int trial = 0; trial < TRIALS_MAX && promised_gain(&here, &here) > GAIN_MIN; trial++) {
		struct platt step = newton_step(&here, &here);
		struct platt next = { line.slope + length * step.slope,
				      line.intercept + length * step.intercept };
		struct derivatives there = differentiate(&fit, next);

		if (promised_gain(&there, &here) < promised_gain(&here, &here)) {
			line = next;
			here = there;
			length = 1;
		} else {
			length /= 2;
		}
	}
	free(fit.probability);
	return line;
}
