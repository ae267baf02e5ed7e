/*
 * The experiments of Williams, Zander and Armitage (2006) and of Kumaraguru, Prakash and Abraham
 * (2014), on the user's flows.
 */
#pragma once

#include "base/mem.h"
#include "eval/recipe.h"
#include "study/facts.h"

#define STUDY_PER_CLASS 1000
#define STUDY_FOLDS 10
/* A wrapper trains thousands of models, so it gets this many rows, and the features of most use. */
#define STUDY_WRAPPER_ROWS 3000
#define STUDY_WRAPPER_FEATURES 40
/* With more classes than this, every learner but the paper's three counts as slow. */
#define STUDY_WRAPPER_CLASSES 50

struct study_settings {
	const struct input *input;
	const struct recipe *recipes; /* one for each learner */
	size_t recipe_count;
	/* Every learner, and not just the paper's three, meets each size, timeout and packet count.
	 */
	bool vary_all;
	bool wrap_slow; /* the wrapper runs for slow learners too */
	bool by_group;
	bool paper; /* the recipes have the paper's settings */
	uint32_t per_class;
	uint32_t folds;
	uint32_t wrapper_rows;
	uint64_t seed;
};

/* Sections of the report. */
enum study_topic {
	STUDY_METHOD,
	STUDY_LEARNERS,
	STUDY_CLASSES,
	STUDY_SELECTION,
	STUDY_FEATURES,
	STUDY_SIZE,
	STUDY_TIMEOUT,
	STUDY_RBF,
	STUDY_PACKETS,
	STUDY_TOPICS,
};

struct study {
	struct facts facts;
	struct names notes[STUDY_TOPICS]; /* sentences on how it was done, and what was not */
	size_t failures;		  /* trials that could not run; each has a note */
};

/* `study` needs no preparing. Free it after a failure too. */
int study_run(struct study *study, const struct study_settings *settings);
void study_free(struct study *study);

/* Adds a sentence, and frees `text`. */
void study_take_note(struct study *study, enum study_topic topic, char *text);
#define study_note(study, topic, ...) study_take_note(study, topic, mem_printf(__VA_ARGS__))
