/* The trained state of `svm`, which svm_train.c makes and svm.c uses. */
#pragma once

#include "learn/blocks.h"
#include "learn/smo.h"

/*
 * There is a machine for each pair of the classes that had training rows, in the order (0, 1),
 * (0, 2) ... (1, 2) ..., and its output is above 0 for the first of the two. Its coefficients
 * multiply the features at degree 1, and otherwise the kernel values of the support vectors of its
 * first class and then its second. A bias follows them.
 */
struct svm {
	struct blocks blocks;
	struct smo_kernel kernel;
	bool calibrated; /* outputs are log odds, and not just votes */
	size_t known;
	int32_t *class_id; /* of each known class, ascending */
	int32_t *first;	   /* the first support vector of each known class, and then their count */
	float *vectors;
	float *coefficients;
};

/* The coefficients of one machine, with its bias, and of them all. */
static inline size_t svm_terms(const struct svm *svm, size_t a, size_t b)
{
	if (svm->kernel.degree == 1)
		return svm->blocks.scaler.features + 1;
	return (size_t)svm->first[a + 1] - svm->first[a] + svm->first[b + 1] - svm->first[b] + 1;
}

static inline size_t svm_all_terms(const struct svm *svm)
{
	size_t pairs = svm->known * (svm->known - 1) / 2;

	if (svm->kernel.degree == 1)
		return pairs * svm_terms(svm, 0, 0);
	return (svm->known - 1) * svm->first[svm->known] + pairs;
}

/* Fills in the arrays and `known`, given the rest. Free them after a failure too. */
int svm_train(struct svm *svm, const struct points *points, const struct smo_settings *settings);
