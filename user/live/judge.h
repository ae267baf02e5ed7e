/* Names the class of live records: the kernel's verdict where there is one, else the model's. */
#pragma once

#include "classify/classifier.h"
#include "live/store.h"

struct judge {
	struct model *model; /* owned; NULL if only verdicts are known */
	struct classifier *classifier;
	struct policy policy; /* the one in force with that model */
};

/*
 * Reads the model from a file in memory, or has none if `model_fd` is -1. The caller fills in the
 * policy. NULL if the model is damaged or reads a feature that flows lack.
 */
struct judge *judge_open(int model_fd, const char *model_name);
void judge_close(struct judge *judge); /* accepts NULL */

/* Whether the kernel has given the flow a class that the model in force has. */
bool judge_has_verdict(const struct judge *judge, const struct flow *flow);
/* For a record that has a verdict. */
enum policy_outcome judge_outcome(const struct judge *judge, const struct record *record);

/* The names last as long as the judge and the store. */
void judge_run(const struct judge *judge, const struct store *store, const struct record *records,
	       size_t count, struct record_answer *answers);
