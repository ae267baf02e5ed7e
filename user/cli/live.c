#include "cli/live.h"

#include <fnmatch.h>
#include <string.h>

#include "cli/common.h"
#include "meter/feature.h"

static const char *feature_list, *output;

const struct option_row live_feature_options[] = {
	{ "features", "LIST",
	  "columns to add: " FEATURE_SET_NAMES ", or names\n"
	  "(default: none in a table, and paper in other formats)",
	  option_text, &feature_list },
	{ NULL },
};

const struct option_row live_output_options[] = {
	{ "output", "FILE",
	  "append the flows to a file; without --format, as JSON lines\n"
	  "if its name has .json in it, and otherwise as CSV",
	  option_text, &output, 'o' },
	{ NULL },
};

const struct rows_layout *live_layout(void)
{
	static struct names columns;
	static struct rows_layout layout = { .features = &columns,
					     .interface = true,
					     .answer = true };

	layout.format = common.format;
	if (output && !common.format_given)
		layout.format = fnmatch("*.*json*", basename(output), FNM_CASEFOLD) ? SHEET_CSV
										    : SHEET_JSON;
	if ((feature_list || layout.format != SHEET_TABLE) &&
	    feature_expand(feature_list ?: "paper", &columns))
		return NULL;
	return &layout;
}

struct sink *live_open_sinks(void)
{
	const struct rows_layout *layout = live_layout();
	struct sink *log = layout ? sinks_open_log(output, layout) : NULL;

	if (!log || !common.ipfix.collector)
		return log;
	log->next = sinks_open_ipfix(common.ipfix.collector);
	if (log->next)
		return log;
	log->close(log, true);
	return NULL;
}
