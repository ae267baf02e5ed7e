/* Models in words and in Graphviz's language. */
#pragma once

#include "learn/model.h"

/* The settings, and then each state as its learner describes it. */
void model_text_print(const struct model *model, FILE *out);
/* On standard error: any threshold, the sizes of c45 trees, and classes that no stage decides. */
void model_text_note(const struct model *model);

/* Takes a c45 model. */
void model_text_graph(const struct model *model, FILE *out);
/* Why `stage` gave a row its answer, for the caller to free. The learner must have `explain`. */
char *model_text_explain(const struct model *model, size_t stage, const double *row);
