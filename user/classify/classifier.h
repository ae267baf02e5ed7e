/* A model bound to the flow features: it gives records their classes. */
#pragma once

#include "learn/model.h"
#include "meter/record.h"

struct classifier;

/* `model` must outlive it. NULL if the model reads a feature that flows lack, which is named. */
struct classifier *classifier_new(const struct model *model);
void classifier_free(struct classifier *classifier); /* accepts NULL */

/*
 * The answers' names last as long as the model. A record's snapshots, if it has any, are at the
 * model's stages; without them it is judged as a finished flow. The kernel's verdict is not read.
 * It uses the caller's thread alone, and threads may share a classifier.
 */
void classifier_run(const struct classifier *classifier, const struct record *records, size_t count,
		    struct record_answer *answers);

/* As model_text_explain(), for the stage that decides a record. */
char *classifier_explain(const struct classifier *classifier, const struct record *record);
