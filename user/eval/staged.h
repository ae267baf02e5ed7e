/* Work on finished flows and their snapshots together, so that a flow's rows never part. */
#pragma once

#include "eval/folds.h"
#include "input/input.h"
#include "learn/model.h"

/* As dataset_subset(). The rows ascend. Free `part` with input_data_free(). */
void staged_subset(struct input_data *part, const struct input_data *input, const uint32_t *rows,
		   size_t row_count, const uint32_t *features, size_t feature_count);
/* Keeps only the rows of folds_sample(). */
void staged_sample(struct input_data *input, size_t per_class, uint64_t seed);
/* The rows outside one fold, and those inside it. */
void staged_split(const struct input_data *input, const struct folds *folds, uint32_t fold,
		  struct input_data *train, struct input_data *test);

/*
 * The model's answer for each row, for the caller to free. The input has the model's stages, or
 * none. NULL if it lacks one of the model's features, which is named.
 */
struct model_answer *staged_answer(const struct model *model, const struct input_data *input);
