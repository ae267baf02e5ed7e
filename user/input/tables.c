/* Loads tables as one dataset. */
#include <string.h>

#include "base/mem.h"
#include "input/choice.h"
#include "input/loading.h"
#include "input/values.h"
#include "meter/feature.h"

/* Labels repeat, so most are found here without being decoded and looked up. */
#define RECENT_LABELS 256

struct recent {
	struct cell cell;
	int32_t number;
};

static bool same_cell(const struct cell *one, const struct cell *other)
{
	return one->text && one->length == other->length && one->quote == other->quote &&
	       (!one->length || memcmp(one->text, other->text, one->length) == 0);
}

/* pandas writes the class code 3 as 3.0 once the column has had a gap. */
static void drop_zero_decimals(char *label)
{
	char *digits = label + (*label == '-');
	char *mark = digits + strspn(digits, "0123456789");

	if (mark > digits && (*mark == '.' || *mark == ',') && !mark[1 + strspn(mark + 1, "0")])
		*mark = '\0';
}

static int decode_label(struct loading *loading, const struct columns *columns, uint32_t line,
			const struct cell *cell, int32_t *number)
{
	char *label;
	int result;

	*number = -1;
	if (!cell->length || (!(columns->exported && cell->length > 1) && cell_is_missing(cell)))
		return 0;
	label = table_name(columns->table, line, cell);
	if (!label)
		return -1;
	if (!columns->exported)
		drop_zero_decimals(label);
	result = loading_class(loading, *label ? label : NULL, number);
	free(label);
	return result ? err_prefix("%s, line %u", columns->table->path, line) : 0;
}

static struct recent *recent_for(struct recent *recent, const struct cell *cell)
{
	size_t hash = 0;

	for (size_t i = 0; i < cell->length; i++)
		hash = hash * 31 + (unsigned char)cell->text[i];
	return &recent[hash % RECENT_LABELS];
}

static int32_t group_of(struct dataset *data, const struct columns *columns,
			const struct cell *capture, struct recent *latest)
{
	if (!same_cell(&latest->cell, capture)) {
		char *name =
			capture->length ? cell_string(capture) : mem_string(columns->table->path);

		*latest = (struct recent){ *capture, names_add(&data->groups, name) };
		latest->cell.text = capture->text ?: "";
		free(name);
	}
	return latest->number;
}

/* Makes the rows that values_read() filled in part of the dataset, less those that are left out. */
static int adopt_rows(struct loading *loading, const struct columns *columns,
		      const struct values_text *text)
{
	struct dataset *data = &loading->loaded->data;
	const struct table *table = columns->table;
	struct recent labels[RECENT_LABELS] = { 0 };
	struct recent capture = { 0 };
	const size_t first = data->rows;

	for (size_t row = 0; row < table->rows; row++) {
		struct recent *known = recent_for(labels, &text[row].label);
		int32_t label;

		if (!same_cell(&known->cell, &text[row].label)) {
			known->cell = text[row].label;
			if (decode_label(loading, columns, table->row[row].line, &known->cell,
					 &known->number))
				return -1;
		}
		label = known->number;
		if (!loading_keeps(loading, &label))
			continue;
		if (data->rows != first + row)
			memcpy(dataset_row(data, data->rows), dataset_row(data, first + row),
			       data->features.count * sizeof(double));
		data->weight[data->rows] = data->weight[first + row];
		data->label[data->rows] = label;
		data->group[data->rows++] = group_of(data, columns, &text[row].capture, &capture);
	}
	return 0;
}

static int load_rows(struct loading *loading, const struct columns *tables, size_t count)
{
	struct dataset *data = &loading->loaded->data;
	size_t infinities = 0;
	size_t rows = 0;
	int result = 0;

	for (size_t i = 0; i < count; i++)
		rows += tables[i].table->rows;
	dataset_reserve(data, rows);
	for (size_t i = 0; !result && i < count; i++) {
		struct values_text *text = mem_alloc(tables[i].table->rows, sizeof(*text));

		mem_prefer_huge_pages(text, tables[i].table->rows * sizeof(*text));
		result = values_read(&tables[i], data, text, &infinities)
				 ?: adopt_rows(loading, &tables[i], text);
		free(text);
	}
	if (!result && infinities && !loading->request->quiet)
		err_note("infinite values read as missing: %zu", infinities);
	return result ?: loading_account(loading, data->rows, "check --label-column");
}

static int survey(const struct loading *loading, const struct table *table,
		  const struct names *wanted, struct columns *columns)
{
	const struct input_request *request = loading->request;
	const char *label = loading->input->labels.column;

	if (!table->rows && !request->every_row)
		return err_set("no labelled rows: %s has a header and nothing else", table->path);
	if (table->hollow_rows && request->every_row)
		err_note(
			"warning: %s: %zu rows with only empty cells count as blank lines and get no answer; put ? in a cell to keep one",
			table->path, table->hollow_rows);
	if (columns_survey(columns, table, label, wanted, !request->every_row))
		return -1;
	if (columns->label_in_doubt && !request->quiet)
		err_note("%s: the labels are taken from column '%s'; --label-column names another",
			 table->path, table->column[columns->label].name);
	return 0;
}

static int load_open(struct loading *loading, struct table *const *tables, size_t count)
{
	const struct input_request *request = loading->request;
	struct columns *columns = mem_alloc(count, sizeof(*columns));
	struct names *chosen = &loading->loaded->data.features;
	const struct names *wanted = request->features;
	struct names named = { 0 };
	int result = 0;

	if (!wanted && loading->input->features) {
		result = feature_expand(loading->input->features, &named);
		wanted = &named;
	}
	for (size_t i = 0; !result && i < count; i++)
		result = survey(loading, tables[i], wanted, &columns[i]);
	if (request->features)
		names_add_all(chosen, request->features);
	else if (!result)
		result = choice_make(columns, count, wanted, request->quiet, chosen);
	result = result ?: load_rows(loading, columns, count);
	for (size_t i = 0; i < count; i++)
		columns_free(&columns[i]);
	names_free(&named);
	free(columns);
	return result;
}

int tables_load(struct loading *loading)
{
	const struct input *input = loading->input;
	const struct label_settings *labels = &input->labels;
	struct table **tables;
	size_t opened = 0;
	int result = -1;

	if (loading->request->stage_count)
		return err_misuse("--at needs captures: a table holds only finished flows");
	if (input->meter.filter)
		return err_misuse("--filter needs captures: a table holds no packets");
	if (labels->source || labels->file_count || labels->port_count)
		return err_misuse(
			"--label-by, --labels and --port are for captures; a table's label "
			"is its last column, or --label-column");
	tables = mem_alloc(input->table_count, sizeof(*tables));
	while (opened < input->table_count &&
	       (tables[opened] = table_open(input->tables[opened], input->decimal_mark)))
		opened++;
	if (opened == input->table_count)
		result = load_open(loading, tables, opened);
	while (opened)
		table_close(tables[--opened]);
	free(tables);
	return result;
}
