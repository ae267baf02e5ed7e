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
#define MIXED UINT16_MAX
#define SIEVE_SLOTS_A_ROW 8

/* Rows come class by class, so a pattern needs only the present class's weight and the best. */
struct pattern {
	uint64_t key;
	uint64_t visit; /* the pass over a class that last met it */
	double weight;
	double best;
};

/* One thread's work space. */
struct patterns {
	struct pattern *slot; /* open-addressed; patterns of an earlier subset count as empty */
	uint64_t visits;
	uint16_t *sieve; /* by some bits of a key: 0, 1 more than the one class seen, or MIXED */
	uint64_t *key;	 /* for each row that is looked at */
	uint32_t *doubtful;
};

/* Rows in ascending order. */
struct rows {
	uint32_t *row;
	size_t count;
};

struct consistency {
	struct dataset sorted; /* by class */
	struct binned binned;
	double total;
	uint64_t **code; /* by feature and bin */
	char *base;
	uint64_t *base_key; /* for each row */
	struct rows all;
	struct rows doubtful; /* in the base; more features cannot make the others inconsistent */
	struct patterns *of_thread;
	int threads;
};

static void *consistency_open(const struct dataset *data, const struct evaluator_settings *settings)
{
	struct consistency *state = mem_alloc(1, sizeof(*state));
	size_t features = data->features.count;
	uint32_t *by_class = dataset_order_by_class(data);
	struct rng rng = rng_seed(0, 0);

	dataset_subset(&state->sorted, data, by_class, data->rows, NULL, 0);
	free(by_class);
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
	state->base = subset_new(features, false);
	state->base_key = mem_alloc(data->rows, sizeof(*state->base_key));
	state->all = (struct rows){ mem_alloc(data->rows, sizeof(uint32_t)), data->rows };
	state->doubtful.row = mem_alloc(data->rows, sizeof(uint32_t));
	for (size_t row = 0; row < data->rows; row++)
		state->all.row[row] = row;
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
	for (size_t at = key >> 32;; at++) {
		struct pattern *pattern = &slot[at & (slots - 1)];

		if (pattern->visit < first_visit)
			*pattern = (struct pattern){ key };
		if (pattern->key == key)
			return pattern;
	}
}

static size_t power_of_two(size_t least)
{
	size_t power = 1;

	while (power < least)
		power *= 2;
	return power;
}

static struct patterns *own_patterns(const struct consistency *state, int thread)
{
	struct patterns *patterns = &state->of_thread[thread];
	size_t rows = state->binned.rows;

	if (!patterns->slot) {
		patterns->slot = mem_alloc(power_of_two(2 * rows), sizeof(*patterns->slot));
		patterns->sieve =
			mem_alloc(power_of_two(SIEVE_SLOTS_A_ROW * rows), sizeof(uint16_t));
		patterns->key = mem_alloc(rows, sizeof(*patterns->key));
		patterns->doubtful = mem_alloc(rows, sizeof(*patterns->doubtful));
	}
	return patterns;
}

/*
 * Lists the rows whose key shares a slot of the sieve with another class, and leaves their keys in
 * `patterns`. The others are consistent for certain, and with a few features they are nearly all.
 */
static size_t sift(const struct consistency *state, struct patterns *patterns, struct rows rows,
		   int32_t flip, uint32_t *doubtful)
{
	size_t feature = flip == SUBSET_NO_FLIP ? 0 : flip, count = 0;
	size_t mask = power_of_two(SIEVE_SLOTS_A_ROW * rows.count) - 1;
	const uint16_t *bin = binned_column(&state->binned, feature);
	uint64_t sign = flip_sign(state, flip), *key = patterns->key;
	const uint64_t *code = state->code[feature];
	uint16_t *sieve = memset(patterns->sieve, 0, (mask + 1) * sizeof(*sieve));

	for (size_t i = 0; i < rows.count; i++) {
		uint32_t row = rows.row[i];
		uint16_t own = state->binned.label[row] + 1, seen;

		key[i] = state->base_key[row] + sign * code[bin[row]];
		seen = sieve[key[i] & mask];
		sieve[key[i] & mask] = own | MIXED * ((seen != 0) & (seen != own));
	}
	for (size_t i = 0; i < rows.count; i++) {
		doubtful[count] = rows.row[i];
		key[count] = key[i];
		count += sieve[key[i] & mask] == MIXED;
	}
	return count;
}

static double rate_flip(const struct consistency *state, struct patterns *patterns,
			struct rows rows, int32_t flip)
{
	const struct binned *binned = &state->binned;
	size_t count = sift(state, patterns, rows, flip, patterns->doubtful);
	size_t slots = power_of_two(2 * count);
	uint64_t first_visit = patterns->visits + 1;
	double inconsistent = 0;

	for (size_t i = 0; i < count; i++) {
		uint32_t row = patterns->doubtful[i];
		struct pattern *pattern =
			find_pattern(patterns->slot, slots, patterns->key[i], first_visit);
		uint64_t visit = first_visit + binned->label[row];
		double weight = (pattern->visit == visit) * pattern->weight + binned->weight[row];
		double best = weight > pattern->best ? weight : pattern->best;

		inconsistent += binned->weight[row] - (best - pattern->best);
		*pattern = (struct pattern){ pattern->key, visit, weight, best };
	}
	patterns->visits += binned->classes;
	return state->total > 0 ? 1 - inconsistent / state->total : 0;
}

static int consistency_rate(void *opened, const char *base, const int32_t *flips, size_t count,
			    double *merits)
{
	struct consistency *state = opened;

	move_base(state, base);
	if (count > 1)
		state->doubtful.count = sift(state, own_patterns(state, 0), state->all,
					     SUBSET_NO_FLIP, state->doubtful.row);
#pragma omp parallel for schedule(dynamic) \
	num_threads(state->threads) if (count > 1 && count * state->binned.rows > PARALLEL_VALUES)
	for (size_t i = 0; i < count; i++) {
		bool adds = count > 1 && flip_sign(state, flips[i]) == 1;

		merits[i] = rate_flip(state, own_patterns(state, omp_get_thread_num()),
				      adds ? state->doubtful : state->all, flips[i]);
	}
	return 0;
}

static void consistency_close(void *opened)
{
	struct consistency *state = opened;

	for (size_t f = 0; f < state->binned.features; f++)
		free(state->code[f]);
	for (int thread = 0; thread < state->threads; thread++) {
		free(state->of_thread[thread].slot);
		free(state->of_thread[thread].sieve);
		free(state->of_thread[thread].key);
		free(state->of_thread[thread].doubtful);
	}
	free(state->all.row);
	free(state->doubtful.row);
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
