/* The options that name a command's INPUT. */
#pragma once

#include "cli/options.h"
#include "input/input.h"

/* --pcap, --table and --decimal. */
extern const struct option_row input_options[];
/* --label-by, --labels, --label-column, --port and --class-map. */
extern const struct option_row input_label_options[];
/* --features. */
extern const struct option_row input_feature_options[];
/* --test-pcap and --test-table: a second INPUT, labelled and metered as the first is. */
extern const struct option_row input_test_options[];

/* What the options named. A misuse unless it is either captures or tables. */
int input_from_options(struct input *input);
/* The same for the second INPUT. Returns 1 if none was named. */
int input_from_test_options(struct input *input);
