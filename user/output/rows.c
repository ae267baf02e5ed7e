#include "output/rows.h"

#include "base/mem.h"
#include "meter/feature.h"

/* Beside features and extra columns. */
#define FIXED_COLUMNS 16

const char *const rows_end_names[] = {
	[FLOW_OPEN] = "open",		[FLOW_END_FIN] = "fin",
	[FLOW_END_RST] = "rst",		[FLOW_END_TIMEOUT] = "timeout",
	[FLOW_END_RESTART] = "restart", [FLOW_END_STOP] = "stop",
	[FLOW_END_EVICTED] = "evicted", NULL,
};

struct rows {
	struct rows_layout layout;
	struct sheet *sheet;
	struct sheet_column *columns;
	size_t column_count;
	const struct feature **features; /* the totals, then the others */
	size_t total_count;
	int64_t *values;
	size_t feature_count;
	size_t extra_count;
	struct names end_names;
};

static enum sheet_kind kind_of(const struct feature *feature)
{
	switch (feature->kind) {
	case FEATURE_BYTES:
		return SHEET_BYTES;
	case FEATURE_DURATION:
	case FEATURE_GAP_MIN ... FEATURE_GAP_STD:
		return SHEET_MICROSECONDS;
	default:
		return SHEET_NUMBER;
	}
}

static struct sheet_column *add_column(struct rows *rows, const char *name, enum sheet_kind kind)
{
	rows->columns[rows->column_count] = (struct sheet_column){ name, kind };
	return &rows->columns[rows->column_count++];
}

static int add_feature(struct rows *rows, const char *name)
{
	const struct feature *feature = feature_find(name);

	if (!feature)
		return err_misuse(
			"'%s' is no flow feature; use " FEATURE_SET_NAMES " or their names", name);
	if (feature->kind == FEATURE_PORT)
		return 0;
	for (size_t i = 0; i < rows->feature_count; i++)
		if (rows->features[i] == feature)
			return 0;
	rows->features[rows->feature_count++] = feature;
	add_column(rows, feature->name, kind_of(feature));
	return 0;
}

static int add_flow_columns(struct rows *rows)
{
	const struct names *asked = rows->layout.features;
	struct names totals = { 0 };

	add_column(rows, "start", SHEET_TIME);
	add_column(rows, "src_ip", SHEET_TEXT);
	add_column(rows, "src_port", SHEET_NUMBER);
	add_column(rows, "dst_ip", SHEET_TEXT);
	add_column(rows, "dst_port", SHEET_NUMBER);
	feature_expand(ROWS_TOTALS, &totals);
	for (size_t i = 0; i < totals.count; i++)
		add_feature(rows, totals.name[i]);
	rows->total_count = totals.count;
	names_free(&totals);
	for (const char *const *name = rows_end_names; *name; name++)
		names_add(&rows->end_names, *name);
	add_column(rows, "end_reason", SHEET_TEXT)->values = &rows->end_names;
	for (size_t i = 0; asked && i < asked->count; i++)
		if (add_feature(rows, asked->name[i]))
			return -1;
	return 0;
}

static void add_note_columns(struct rows *rows)
{
	const struct rows_layout *layout = &rows->layout;

	if (layout->interface)
		add_column(rows, "interface", SHEET_TEXT);
	if (layout->answer) {
		add_column(rows, "class", SHEET_TEXT)->values = layout->classes;
		add_column(rows, "confidence", SHEET_SHARE);
	}
	for (size_t i = 0; i < rows->extra_count; i++)
		add_column(rows, layout->extra[i], SHEET_TEXT);
	if (layout->capture)
		add_column(rows, "capture", SHEET_TEXT);
	if (layout->label)
		add_column(rows, "label", SHEET_TEXT)->gather = true;
}

static struct rows *plan(const struct rows_layout *layout)
{
	struct rows *rows = mem_alloc(1, sizeof(*rows));

	rows->layout = *layout;
	while (layout->extra && layout->extra[rows->extra_count])
		rows->extra_count++;
	rows->columns = mem_alloc(FIXED_COLUMNS + feature_count + rows->extra_count,
				  sizeof(*rows->columns));
	rows->features = mem_alloc(feature_count, sizeof(*rows->features));
	rows->values = mem_alloc(feature_count, sizeof(*rows->values));
	if (add_flow_columns(rows)) {
		rows_close(rows);
		return NULL;
	}
	add_note_columns(rows);
	return rows;
}

struct rows *rows_open(int fd, const struct rows_layout *layout)
{
	struct rows *rows = plan(layout);

	if (rows)
		rows->sheet = sheet_open(fd, layout->format, rows->columns, rows->column_count);
	return rows;
}

struct rows *rows_open_writer(sheet_writer writer, void *context, const struct rows_layout *layout)
{
	struct rows *rows = plan(layout);

	if (rows)
		rows->sheet = sheet_open_writer(writer, context, layout->format, rows->columns,
						rows->column_count);
	return rows;
}

static void write_end(struct rows *rows, const struct flow_key *key, int side)
{
	sheet_address(rows->sheet, key->address[side].bytes, key->ip_version);
	sheet_unsigned(rows->sheet, key->port[side]);
}

static void write_notes(struct rows *rows, const struct rows_notes *notes)
{
	const struct rows_layout *layout = &rows->layout;
	struct sheet *sheet = rows->sheet;

	if (layout->interface)
		sheet_text(sheet, notes->interface);
	if (layout->answer) {
		sheet_text(sheet, notes->answer.name);
		if (notes->answer.name)
			sheet_real(sheet, notes->answer.confidence);
		else
			sheet_missing(sheet);
	}
	for (size_t i = 0; i < rows->extra_count; i++)
		sheet_text(sheet, notes->extra ? notes->extra[i] : NULL);
	if (layout->capture)
		sheet_text(sheet, notes->capture);
	if (layout->label)
		sheet_text(sheet, notes->label);
}

int rows_write(struct rows *rows, const struct record *record, const struct rows_notes *notes)
{
	static const struct rows_notes no_notes;
	const struct flow *flow = &record->flow;
	struct sheet *sheet = rows->sheet;

	for (size_t i = 0; i < rows->feature_count; i++)
		rows->values[i] = feature_value(rows->features[i], flow);
	sheet_unsigned(sheet, flow->start_us + record->epoch_us);
	write_end(rows, &record->key, flow->forward);
	write_end(rows, &record->key, !flow->forward);
	sheet_numbers(sheet, rows->values, rows->total_count);
	sheet_text(sheet, rows_end_names[flow->end]);
	sheet_numbers(sheet, rows->values + rows->total_count,
		      rows->feature_count - rows->total_count);
	write_notes(rows, notes ?: &no_notes);
	return sheet_check(sheet);
}

int rows_flush(struct rows *rows)
{
	return sheet_flush(rows->sheet);
}

void rows_abandon(struct rows *rows)
{
	sheet_abandon(rows->sheet);
}

int rows_close(struct rows *rows)
{
	int result;

	if (!rows)
		return 0;
	result = sheet_close(rows->sheet);
	names_free(&rows->end_names);
	free(rows->columns);
	free(rows->features);
	free(rows->values);
	free(rows);
	return result;
}
