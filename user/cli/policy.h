/* The options that `attach` and `reload` share: the model, the policy and the metering. */
#pragma once

#include <jansson.h>

#include "cli/options.h"

extern const struct option_row policy_options[];

/* What the user gave, as live/orders.h has it. A new reference. */
json_t *policy_orders(void);

/* Puts a model's text in a file in memory, and names it in `orders`. Returns the descriptor. */
int policy_open_model(const char *path, json_t *orders);
