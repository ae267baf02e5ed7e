/*
 * Consistency (Dash and Liu, 2003): rows that agree on every discretised feature of a subset form a
 * pattern, and the merit is the share of rows that are in their pattern's heaviest class.
 *
 * A pattern is known by the sum of a random 64-bit number for each of its values, so one feature
 * more or less is one addition a row. Two of a million patterns collide once in 30 million subsets.
 */
#include <omp.h>
#include <string.h>

#include "base/mem.h"
#include "base/rng.h"
#include "learn/discretiser.h"
#include "select/evaluator.h"

#define PARALLEL_VALUES 20000

/* Rows come class by class, so a pattern needs only the present class's weight and the best. */
struct pattern {
	uint64_t key;
	uint64_t visit; /* the pass over a class that last met it */
	double weight;
	double best;
};

/* An open-addressed table. Patterns of an earlier subset count as empty slots. */
struct patterns {
	struct pattern *slot;
	uint64_t visits;
};

struct consistency {
	struct dataset sorted; /* by class */
	struct binned binned;
	double total;
	uint64_t **code; /* by feature and bin */
	char *base;
	uint64_t *base_key; /* for each row */
	size_t slots;	    /* a power of two, at least 1.5 a row */
	struct patterns *of_thread;
	int threads;
};

static void sort_by_class(struct dataset *sorted, const struct dataset *data)
{
	uint32_t *next = mem_alloc(data->classes.count + 1, sizeof(*next));
	uint32_t *rows = mem_alloc(data->rows, sizeof(*rows));

	for (size_t row = 0; row < data->rows; row++)
		next[data->label[row] + 1]++;
	for (size_t c = 0; c < data->classes.count; c++)
		next[c + 1] += next[c];
	for (size_t row = 0; row < data->rows; row++)
		rows[next[data->label[row]]++] = row;
	dataset_subset(sorted, data, rows, data->rows, NULL, 0);
	free(rows);
	free(next);
}

static void *consistency_open(const struct dataset *data, const struct evaluator_settings *settings)
{
	struct consistency *state = mem_alloc(1, sizeof(*state));
	size_t features = data->features.count;
	struct rng rng = rng_seed(0, 0);

	sort_by_class(&state->sorted, data);
	discretiser_run(&state->binned, &state->sorted, DISCRETISER_BETWEEN_VALUES);
	for (size_t row = 0; row < data->rows; row++)
		state->total += state->sorted.weight[row];
	state->code = mem_alloc(features, sizeof(*state->code));
	for (size_t f = 0; f < features; f++) {
		size_t codes = cuts_missing(&state->binned.cuts[f]) + 1;

		state->code[f] = mem_alloc(codes, sizeof(uint64_t));
		for (size_t bin = 0; bin < codes; bin++)
			state->code[f][bin] = rng_next(&rng);
	}
	state->base = memset(mem_alloc(features + 1, 1), SUBSET_OUT, features);
	state->base_key = mem_alloc(data->rows, sizeof(*state->base_key));
	for (state->slots = 2; 2 * state->slots < 3 * data->rows;)
		state->slots *= 2;
	state->threads = omp_get_max_threads();
	state->of_thread = mem_alloc(state->threads, sizeof(*state->of_thread));
	return state;
}

/* 1 if flipping adds the feature, -1 if it takes it out, and 0 for no flip. */
static uint64_t flip_sign(const struct consistency *state, int32_t flip)
{
	return flip == SUBSET_NO_FLIP ? 0 : state->base[flip] == SUBSET_IN ? -1 : 1;
}

static void move_base(struct consistency *state, const char *base)
{
	for (size_t f = 0; base[f]; f++) {
		const uint16_t *bin = binned_column(&state->binned, f);
		uint64_t sign = flip_sign(state, f);

		if (base[f] == state->base[f])
			continue;
		for (size_t row = 0; row < state->binned.rows; row++)
			state->base_key[row] += sign * state->code[f][bin[row]];
		state->base[f] = base[f];
	}
}

static struct pattern *find_pattern(struct pattern *slot, size_t slots, uint64_t key,
				    uint64_t first_visit)
{
	for (size_t at = key;; at++) {
		struct pattern *pattern = &slot[at & (slots - 1)];

		if (pattern->visit < first_visit)
			*pattern = (struct pattern){ key };
		if (pattern->key == key)
			return pattern;
	}
}

static double rate_flip(const struct consistency *state, struct patterns *patterns, int32_t flip)
{
	const struct binned *binned = &state->binned;
	size_t feature = flip == SUBSET_NO_FLIP ? 0 : flip;
	const uint16_t *bin = binned_column(binned, feature);
	const uint64_t *code = state->code[feature];
	uint64_t sign = flip_sign(state, flip), first_visit = patterns->visits + 1;
	double consistent = 0;

	if (!patterns->slot)
		patterns->slot = mem_alloc_aligned(state->slots, sizeof(*patterns->slot));
	for (size_t row = 0; row < binned->rows; row++) {
		uint64_t key = state->base_key[row] + sign * code[bin[row]];
		struct pattern *pattern =
			find_pattern(patterns->slot, state->slots, key, first_visit);
		uint64_t visit = first_visit + binned->label[row];
		double weight = (pattern->visit == visit) * pattern->weight + binned->weight[row];
		double best = weight > pattern->best ? weight : pattern->best;

		consistent += best - pattern->best;
		*pattern = (struct pattern){ key, visit, weight, best };
	}
	patterns->visits += binned->classes;
	return state->total > 0 ? consistent / state->total : 0;
}

static int consistency_rate(void *opened, const char *base, const int32_t *flips, size_t count,
			    double *merits)
{
	struct consistency *state = opened;

	move_base(state, base);
#pragma omp parallel for schedule(dynamic) \
	num_threads(state->threads) if (count > 1 && count * state->binned.rows > PARALLEL_VALUES)
	for (size_t i = 0; i < count; i++)
		merits[i] = rate_flip(state, &state->of_thread[omp_get_thread_num()], flips[i]);
	return 0;
}

static void consistency_close(void *opened)
{
	struct consistency *state = opened;

	for (size_t f = 0; f < state->binned.features; f++)
		free(state->code[f]);
	for (int thread = 0; thread < state->threads; thread++)
		free(state->of_thread[thread].slot);
	binned_free(&state->binned);
	dataset_free(&state->sorted);
	free(state->of_thread);
	free(state->base_key);
	free(state->base);
	free(state->code);
	free(state);
}

const struct evaluator consistency_evaluator = {
	.name = "consistency",
	.open = consistency_open,
	.rate = consistency_rate,
	.close = consistency_close,
};
