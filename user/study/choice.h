/* The study of feature selection: every evaluator with every search, and each learner on each. */
#pragma once

#include "study/plan.h"

/*
 * Runs the searches on the training side, and plans the trials of their subsets. Returns the
 * subset of CFS with forward best-first search, which the plan owns.
 */
const char *choice_plan(struct plan *plan, const struct holdout *holdout);
/* Once the plan has run, adds the means over searches. */
void choice_summarise(struct facts *facts);
