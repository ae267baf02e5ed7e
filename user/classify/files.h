/* Classifies captures or tables, and writes a row for each flow. */
#pragma once

#include "classify/summary.h"
#include "export/ipfix.h"
#include "input/input.h"
#include "learn/model.h"

struct files_output {
	int fd;
	enum sheet_format format;
	bool explain; /* adds the column `explanation`; a failure unless the model is of trees */
	struct ipfix_settings ipfix; /* for captures */
};

/*
 * The rows of captures have the features in `input`, if it names any. Those of tables have only
 * their number. `summary` is added to, even if a damaged capture then fails the call.
 */
int files_classify(const struct model *model, const struct input *input,
		   const struct files_output *output, struct summary *summary);
