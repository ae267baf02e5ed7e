/*
 * Each round finds the points that violate the conditions of an optimum, deals them into chunks at
 * random, and optimises one chunk after another. With a linear kernel a round takes time in
 * proportion to the points, since the outputs follow from one vector of weights.
 */
#include "learn/smo.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/rng.h"
#include "learn/smo_chunk.h"
#include "learn/vector.h"

#define ROUNDS_MAX 2000
/* Platt's tolerance, below which a violation is not worth removing. */
#define VIOLATION_MIN 1e-3f
#define BISECTIONS 40
#define BIAS_PRECISION 1e-5f
/* These three are shares of the mean violation. Points so near to violating join a round too. */
#define NEARLY 0.3f
#define CHUNK_TOLERANCE 0.1f
#define ROUND_BIAS_PRECISION 0.02f
/* Judging every point costs as much as a sweep over one in so many, so a few get more sweeps. */
#define SWEEP_COST 16
#define SWEEPS_MAX 4

struct problem {
	const struct points *points;
	const struct smo_settings *settings;
	struct smo_machine *machine;
	struct rng rng;
	size_t width;
	float *columns; /* the points, as one block */
	float *target;	/* 0 in the padding, as is the cost */
	float *cost;
	float *residual;
	double negative_cost; /* summed */
	double *weights;
	float *block;	   /* a chunk's points */
	float *scratch;	   /* of `width` */
	uint32_t *members; /* of this round */
	struct smo_chunk *chunk;
};

struct verdict {
	double gap; /* between the primal objective and the dual */
	double objective;
	float worst_violation;
	float mean_violation;
};

static bool is_linear(const struct problem *problem)
{
	return problem->settings->kernel.degree == 1;
}

static void problem_init(struct problem *problem)
{
	const struct smo_machine *machine = problem->machine;
	size_t lines = problem->points->features + 1;
	size_t width = problem->width = vector_width(machine->count);

	problem->columns = mem_alloc_aligned(lines, width * sizeof(float));
	problem->target = mem_alloc_aligned(width, sizeof(float));
	problem->members = mem_alloc(width, sizeof(uint32_t));
	problem->cost = mem_alloc_aligned(width, sizeof(float));
	problem->residual = mem_alloc_aligned(width, sizeof(float));
	problem->scratch = mem_alloc_aligned(width, sizeof(float));
	problem->weights = mem_alloc(lines, sizeof(double));
	problem->block = mem_alloc_aligned(lines, SMO_CHUNK * sizeof(float));
	problem->chunk = mem_alloc_aligned(1, sizeof(*problem->chunk));
	points_gather(problem->points, machine->point, machine->count, problem->columns);
	for (size_t i = 0; i < machine->count; i++) {
		problem->cost[i] =
			problem->settings->cost * problem->points->weight[machine->point[i]];
		problem->residual[i] = problem->target[i] = i < machine->positives ? 1 : -1;
		problem->negative_cost += i < machine->positives ? 0 : problem->cost[i];
	}
}

static void problem_free(struct problem *problem)
{
	free(problem->columns);
	free(problem->target);
	free(problem->members);
	free(problem->cost);
	free(problem->residual);
	free(problem->scratch);
	free(problem->weights);
	free(problem->block);
	free(problem->chunk);
}

static void linear_outputs(const struct problem *problem, float *out, const float *block,
			   size_t width)
{
	vector_product(out, vector_matrix(problem->machine->weights, 1, problem->points->features),
		       block, width);
}

void smo_kernel_values(const struct smo_kernel *kernel, float *out, struct vector_view rows,
		       const float *block, size_t width)
{
	vector_product(out, rows, block, width);
	if (kernel->degree > 1)
		vector_polynomial(out, rows.rows * width, kernel->scale, kernel->offset,
				  kernel->degree);
}

static void change_beta(struct problem *problem, size_t i, float beta)
{
	struct smo_machine *machine = problem->machine;
	size_t features = problem->points->features;
	const float *point = points_at(problem->points, machine->point[i]);
	double change = (double)beta - machine->beta[i];

	machine->beta[i] = beta;
	if (is_linear(problem)) {
#pragma omp simd
		for (size_t f = 0; f < features; f++)
			machine->weights[f] = problem->weights[f] += change * point[f];
		return;
	}
	smo_kernel_values(&problem->settings->kernel, problem->scratch,
			  vector_matrix(point, 1, features), problem->columns, problem->width);
	vector_add(problem->residual, problem->scratch, -change, problem->width);
}

static void fill_chunk(struct problem *problem, const uint32_t *members, size_t count)
{
	struct smo_chunk *chunk = problem->chunk;
	uint32_t listed[SMO_CHUNK];

	for (size_t at = 0; at < SMO_CHUNK; at++) {
		size_t i = members[MIN(at, count - 1)];
		float bound = at < count ? problem->target[i] * problem->cost[i] : 0;

		listed[at] = problem->machine->point[i];
		chunk->beta[at] = at < count ? problem->machine->beta[i] : 0;
		chunk->low[at] = MIN(bound, 0);
		chunk->high[at] = MAX(bound, 0);
		chunk->residual[at] =
			is_linear(problem) ? problem->target[i] : problem->residual[i];
	}
	points_gather(problem->points, listed, SMO_CHUNK, problem->block);
	if (is_linear(problem)) {
		float outputs[SMO_CHUNK];

		linear_outputs(problem, outputs, problem->block, SMO_CHUNK);
		vector_add(chunk->residual, outputs, -1, SMO_CHUNK);
	}
}

static void optimise_chunk(struct problem *problem, const uint32_t *members, size_t count,
			   float tolerance)
{
	struct smo_chunk *chunk = problem->chunk;

	fill_chunk(problem, members, count);
	if (smo_chunk_violation(chunk) <= tolerance)
		return;
	smo_kernel_values(
		&problem->settings->kernel, chunk->kernel,
		vector_transposed(problem->block, problem->points->features, count, SMO_CHUNK),
		problem->block, SMO_CHUNK);
	smo_chunk_solve(chunk, tolerance);
	for (size_t at = 0; at < count; at++)
		if (chunk->beta[at] != problem->machine->beta[members[at]])
			change_beta(problem, members[at], chunk->beta[at]);
}

static void sweep(struct problem *problem, size_t count, float tolerance)
{
	uint32_t *members = problem->members;
	size_t chunks = howmany(count, SMO_CHUNK);

	rng_shuffle(&problem->rng, members, count);
	for (size_t c = 0; c < chunks; c++) {
		size_t first = c * count / chunks;

		optimise_chunk(problem, members + first, (c + 1) * count / chunks - first,
			       tolerance);
	}
}

static double cost_above(const struct problem *problem, float level)
{
	return vector_weight_above(problem->residual, problem->cost, problem->width, level);
}

/* The level with the residuals of so much cost above it, which is likely to be near `guess`. */
static float find_level(const struct problem *problem, double cost, float guess, float precision)
{
	float low = guess, high = guess, step = 8 * precision;

	for (int i = 0; i < BISECTIONS && cost_above(problem, low) < cost; i++, step *= 4)
		low -= step;
	for (int i = 0; i < BISECTIONS && cost_above(problem, high) >= cost; i++, step *= 4)
		high += step;
	for (int i = 0; i < BISECTIONS && high - low > precision; i++) {
		float middle = (low + high) / 2;

		*(cost_above(problem, middle) < cost ? &high : &low) = middle;
	}
	return (low + high) / 2;
}

/*
 * The hinge loss is least at the bias above which the residuals' costs sum to those of the negative
 * class. Where that holds over a range, as when no beta is free, this gives its middle.
 */
static float final_bias(const struct problem *problem)
{
	float guess = problem->machine->bias;
	double hair = INFINITY;

	for (size_t i = 0; i < problem->machine->count; i++)
		hair = MIN(hair, problem->cost[i] / 1000);
	return (find_level(problem, problem->negative_cost - hair, guess, BIAS_PRECISION) +
		find_level(problem, problem->negative_cost + hair, guess, BIAS_PRECISION)) /
	       2;
}

static void refresh_residuals(struct problem *problem)
{
	linear_outputs(problem, problem->scratch, problem->columns, problem->width);
	memcpy(problem->residual, problem->target, problem->width * sizeof(float));
	vector_add(problem->residual, problem->scratch, -1, problem->width);
}

/* Leaves in `scratch` each point's violation, or minus its distance from having one. */
VECTORISED static struct verdict judge(const struct problem *problem)
{
	float gaps[VECTOR_LANES] = { 0 }, objectives[VECTOR_LANES] = { 0 };
	float worst[VECTOR_LANES] = { 0 }, sums[VECTOR_LANES] = { 0 }, counts[VECTOR_LANES] = { 0 };
	const float *beta = problem->machine->beta;
	float bias = problem->machine->bias, violators = FLT_MIN;
	struct verdict verdict = { 0 };

	for (size_t at = 0; at < problem->width; at += VECTOR_LANES) {
#pragma omp simd
		for (size_t l = 0; l < VECTOR_LANES; l++) {
			size_t i = at + l;
			float sign = problem->target[i], alpha = sign * beta[i];
			float shortfall = sign * (problem->residual[i] - bias);
			float gap = problem->cost[i] * MAX(shortfall, 0) - alpha * shortfall;
			float size = __builtin_fabsf(shortfall), violation = gap > 0 ? size : -size;

			problem->scratch[i] = violation;
			gaps[l] += gap;
			objectives[l] += (alpha + beta[i] * problem->residual[i]) / 2;
			worst[l] = MAX(violation, worst[l]);
			sums[l] += MAX(violation, 0);
			counts[l] += gap > 0 ? 1 : 0;
		}
	}
	for (size_t l = 0; l < VECTOR_LANES; l++) {
		verdict.gap += gaps[l];
		verdict.objective += objectives[l];
		verdict.worst_violation = MAX(worst[l], verdict.worst_violation);
		verdict.mean_violation += sums[l];
		violators += counts[l];
	}
	verdict.mean_violation /= violators;
	return verdict;
}

static void optimise_violators(struct problem *problem, float mean_violation)
{
	size_t all = problem->machine->count, count = 0, sweeps = 0;

	for (size_t i = 0; i < all; i++) {
		problem->members[count] = i;
		count += problem->scratch[i] > -NEARLY * mean_violation;
	}
	do
		sweep(problem, count, CHUNK_TOLERANCE * mean_violation);
	while (++sweeps < SWEEPS_MAX && (sweeps + 1) * count * SWEEP_COST < all);
}

static void solve(struct problem *problem)
{
	struct smo_machine *machine = problem->machine;
	struct verdict verdict = { .mean_violation = 1 };

	for (int round = 0; round < ROUNDS_MAX; round++) {
		machine->bias = find_level(problem, problem->negative_cost, machine->bias,
					   ROUND_BIAS_PRECISION * verdict.mean_violation);
		verdict = judge(problem);
		if (verdict.gap <= problem->settings->tolerance * verdict.objective ||
		    verdict.worst_violation <= VIOLATION_MIN)
			break;
		optimise_violators(problem, verdict.mean_violation);
		if (is_linear(problem))
			refresh_residuals(problem);
	}
	machine->bias = final_bias(problem);
}

void smo_train(struct smo_machine *machine, const struct points *points, size_t positive,
	       size_t negative, const struct smo_settings *settings)
{
	size_t positives = points->first[positive + 1] - points->first[positive];
	size_t count = positives + points->first[negative + 1] - points->first[negative];
	struct problem problem = { points, settings, machine,
				   rng_seed(settings->seed,
					    positive * points->classes + negative) };

	*machine = (struct smo_machine){
		.count = count,
		.positives = positives,
		.point = mem_alloc(count, sizeof(*machine->point)),
		.beta = mem_alloc(vector_width(count), sizeof(*machine->beta)),
		.output = mem_alloc(vector_width(count), sizeof(*machine->output)),
		.weights = mem_alloc(points->features, sizeof(*machine->weights)),
	};
	for (size_t i = 0; i < count; i++)
		machine->point[i] = i < positives ? points->first[positive] + i
						  : points->first[negative] + i - positives;
	problem_init(&problem);
	solve(&problem);
	for (size_t i = 0; i < count; i++)
		machine->output[i] = problem.target[i] - problem.residual[i] + machine->bias;
	problem_free(&problem);
}

void smo_free(struct smo_machine *machine)
{
	free(machine->point);
	free(machine->beta);
	free(machine->output);
	free(machine->weights);
}
