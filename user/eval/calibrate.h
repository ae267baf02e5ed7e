/*
 * Decides where a trained model may be trusted: which leaves of its stages decide, and below which
 * confidence it answers `unknown`. Training rows overstate both, so it goes by held-out answers.
 */
#pragma once

#include "eval/staged.h"

/* By stage, then for finished flows: an answer a row, from a model that has not seen the row. */
struct held_out {
	size_t stages;
	struct model_answer *answers[FLOW_EARLY_SEGMENTS + 1];
};

/*
 * A leaf of any stage but the last waits, unless it has `support` training rows, and held-out
 * trees gave its class rightly for `accuracy` of them, and did no better by waiting for the end.
 */
void calibrate_stages(struct model *model, const struct input_data *input,
		      const struct held_out *held_out, double accuracy, size_t support);

/*
 * Sets the highest threshold that turns at most `cost` of the right answers into `unknown`. Leaves
 * of stages that are below it then wait.
 */
int calibrate_unknown(struct model *model, const struct input_data *input,
		      const struct held_out *held_out, double cost);
