/*
 * Sequential minimal optimisation (Platt, 1998) of a few multipliers, with all others held still.
 * Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005). See smo.h for the terms.
 */
#pragma once

#define SMO_CHUNK 64 /* its kernel values stay in the level 1 cache */

/* To leave a place unused, set its beta, low and high to 0. */
struct smo_chunk {
	float kernel[SMO_CHUNK * SMO_CHUNK];
	float beta[SMO_CHUNK];
	float low[SMO_CHUNK];
	float high[SMO_CHUNK];
	float residual[SMO_CHUNK];
} __attribute__((aligned(64)));

/* By how much the best pair violates the conditions of an optimum. Needs no kernel values. */
float smo_chunk_violation(const struct smo_chunk *chunk);
/* Updates `beta` and `residual` until no violation is above `tolerance`, or for a bounded time. */
void smo_chunk_solve(struct smo_chunk *chunk, float tolerance);
