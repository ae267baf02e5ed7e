/* The option that names a trained model. */
#pragma once

#include "cli/options.h"
#include "learn/model.h"
#include "meter/offline.h"

/* --model. */
extern const struct option_row model_options[];
/* Its value, or NULL. */
extern const char *model_option;

/* The model that it names. `meter` becomes the model's settings, less those that the user gave. */
struct model *model_from_options(struct offline_settings *meter);
