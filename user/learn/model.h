/* A trained model: what it reads, what it answers, and the states of its learner. */
#pragma once

#include "flow.h"
#include "learn/learner.h"
#include "learn/tree.h"

/* The answer below a model's threshold. A class of this name means the same. */
#define MODEL_UNKNOWN_NAME "unknown"
#define MODEL_UNKNOWN (-1)

/* Room for a forest, or the neighbours, of a million rows. */
#define MODEL_MAX_BYTES (1024UL << 20)
/* Commas and opening brackets in a file. Each costs the JSON parser an allocation. */
#define MODEL_MAX_ITEMS (16UL << 20)

/* How the training flows were metered, and so how flows must be metered for the model. */
struct model_metering {
	uint64_t timeout_us;
	bool keep_offload;
	bool decap;
};

/* Judges a flow as it stands at its `at`th payload segment. */
struct model_stage {
	uint8_t at; /* 1 to FLOW_EARLY_SEGMENTS, ascending */
	void *state;
};

/*
 * A flow meets each stage that it lives to see, until one decides. Only a leaf of a c45 tree can
 * wait. `finished` answers for the flows that no stage decided, and without stages for all.
 */
struct model {
	struct names features;
	struct names classes;
	struct model_metering metering;
	const struct learner *learner;
	struct model_stage stage[FLOW_EARLY_SEGMENTS];
	size_t stage_count;
	void *finished;
	float unknown_below; /* a lower confidence is answered as MODEL_UNKNOWN; 0 for never */
};

struct model_answer {
	int32_t class_id; /* or MODEL_UNKNOWN */
	float confidence;
	uint8_t stage; /* that decided; stage_count for `finished` */
};

/*
 * A model with copies of the names, and no states yet. It owns the states that the caller then
 * puts in. Those of c45_learner are trees.
 */
struct model *model_new(const struct learner *learner, const struct names *features,
			const struct names *classes);
void model_free(struct model *model); /* accepts NULL */

/* Trusts nothing, and fails with a message that starts with `name`. */
struct model *model_parse(const char *text, size_t size, const char *name);
/* The text of a model file, for the caller to free. NULL past the limits. */
char *model_format(const struct model *model, size_t *size);
/* Replaces the file atomically. */
int model_save(const struct model *model, const char *path);

/* The state of a stage, or `finished` for a `stage` of stage_count. */
const void *model_state(const struct model *model, size_t stage);
/* The same as a tree, or NULL if the learner is not c45. */
const struct tree *model_tree(const struct model *model, size_t stage);
/* Puts the `at` of each stage in a list, as the meter takes them, and returns how many. */
size_t model_list_stages(const struct model *model, uint32_t at[FLOW_EARLY_SEGMENTS]);
struct learner_shape model_shape(const struct model *model);
const char *model_class_name(const struct model *model, int32_t class_id);

/*
 * Fails with the reason unless the model has stages and they are trees. Whether a flow has the
 * features that they read is for the compiler to say.
 */
int model_check_kernel(const struct model *model);

/*
 * Asks one stage, or `finished`, about `count` rows of the model's features. Where it decides, the
 * answer's `stage` is `stage`; where it waits, that is higher.
 */
void model_ask(const struct model *model, size_t stage, const double *rows, size_t count,
	       struct model_answer *answers);
