/* How the live commands print flows: the options, and the layout that they make. */
#pragma once

#include "cli/options.h"
#include "live/sinks.h"

extern const struct option_row live_feature_options[]; /* --features */
extern const struct option_row live_output_options[];  /* --output */

/* It lasts as long as the process. NULL if a feature is unknown. */
const struct rows_layout *live_layout(void);
/* The log, in that layout, to --output or standard output; and --ipfix. */
struct sink *live_open_sinks(void);
