#include "cli/input.h"

#include "base/err.h"
#include "base/text.h"
#include "cli/common.h"
#include "meter/feature.h"

struct files {
	struct option_words captures;
	struct option_words tables;
};

static struct files named;
static struct files named_for_test;
static struct option_words label_files;
static struct option_words ports;
static struct option_words class_maps;
static struct input given;

static int parse_label_source(const char *text, void *target)
{
	static const char *const sources[] = { "port", "dir", "csv", "dpi", NULL };
	int choice = text_parse_choice(text, sources);

	*(enum label_source *)target = LABEL_PORT + choice;
	return choice < 0 ? -1 : 0;
}

static int parse_decimal_mark(const char *text, void *target)
{
	int comma = text_parse_choice(text, (const char *const[]){ "point", "comma", NULL });

	*(char *)target = comma ? ',' : '.';
	return comma < 0 ? -1 : 0;
}

const struct option_row input_options[] = {
	{ "pcap", "[LABEL=]PATH...", "captures: files, folders at any depth, or -", option_append,
	  &named.captures, .many = true },
	{ "table", "FILE...", "tables of flows: CSV, TSV or ARFF", option_append, &named.tables,
	  .many = true },
	{ "decimal", "point|comma", "the decimal mark of tables, where the numbers leave it open",
	  parse_decimal_mark, &given.decimal_mark },
	{ NULL },
};

const struct option_row input_label_options[] = {
	{ "label-by", "port|dir|csv|dpi",
	  "label flows by well-known port (the default), by the\n"
	  "capture's folder, from CAPTURE.labels.csv, or by ndpiReader",
	  parse_label_source, &given.labels.source },
	{ "labels", "FILE",
	  "label flows from a CSV of 5-tuples, ndpiReader's CSV\nor Zeek's conn.log", option_append,
	  &label_files },
	{ "label-column", "NAME", "the column of a table or label file that holds the label",
	  option_text, &given.labels.column },
	{ "port", "PORT=LABEL,...", "more ports to label by: 8443=tls,udp/6881-6889=bittorrent",
	  option_append, &ports },
	{ "class-map", "OLD=NEW,...|FILE", "merge or drop labels: 'smtp=mail,imap*=mail,unknown='",
	  option_append, &class_maps },
	{ "keep-incomplete", NULL, "also use flows that are one-way or have no payload",
	  option_flag, &given.incomplete },
	{ NULL },
};

const struct option_row input_feature_options[] = {
	{ "features", "SET|NAME,...",
	  FEATURE_SET_NAMES ", or names (default: " INPUT_DEFAULT_FEATURES
			    "\nfrom captures, and every feature column of a table)",
	  option_text, &given.features },
	{ NULL },
};

const struct option_row input_test_options[] = {
	{ "test-pcap", "[LABEL=]PATH...", "test on these captures, in place of folds",
	  option_append, &named_for_test.captures, .many = true },
	{ "test-table", "FILE...", "test on these tables, in place of folds", option_append,
	  &named_for_test.tables, .many = true },
	{ NULL },
};

static int assemble(struct input *input, const struct files *files)
{
	if (files->captures.count && files->tables.count)
		return err_misuse("give captures or tables, not both; "
				  "'flowbpf flows' turns captures into a table");
	if (label_files.count && given.labels.source)
		return err_misuse("give --labels or --label-by, not both");
	*input = given;
	input->meter = common_meter_settings(NULL);
	input->captures = files->captures.word;
	input->capture_count = files->captures.count;
	input->tables = files->tables.word;
	input->table_count = files->tables.count;
	input->labels.files = label_files.word;
	input->labels.file_count = label_files.count;
	input->labels.ports = ports.word;
	input->labels.port_count = ports.count;
	input->labels.class_maps = class_maps.word;
	input->labels.class_map_count = class_maps.count;
	return 0;
}

int input_from_options(struct input *input)
{
	if (!named.captures.count && !named.tables.count)
		return err_misuse("no input; give --pcap PATH or --table FILE");
	return assemble(input, &named);
}

int input_from_test_options(struct input *input)
{
	if (!named_for_test.captures.count && !named_for_test.tables.count)
		return 1;
	return assemble(input, &named_for_test);
}
