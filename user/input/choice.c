#include "input/choice.h"

#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "dataset/dataset.h"
#include "label/file.h"
#include "meter/feature.h"
#include "output/rows.h"

/* With few rows to a value, a learner could only memorise them. */
#define FEW_CATEGORIES 10
#define MIN_ROWS_A_CATEGORY 2

/* Stops once there are too many. */
static int gather_values(const struct columns *columns, const char *name, struct names *values)
{
	const struct table *table = columns->table;
	struct cell *cells = mem_alloc(table->columns, sizeof(*cells));
	int column = columns_find(columns, name);
	int result = 0;

	for (size_t row = 0;
	     column >= 0 && !result && row < table->rows && values->count <= COLUMNS_MAX_CATEGORIES;
	     row++) {
		char *value;

		result = table_cells(table, row, cells);
		if (result || cell_is_missing(&cells[column]))
			continue;
		value = table_name(table, table->row[row].line, &cells[column]);
		if (value)
			names_add(values, value);
		result = value ? 0 : -1;
		free(value);
	}
	free(cells);
	return result;
}

static bool are_protocols(const char *name, const struct names *values)
{
	for (size_t i = 0; i < values->count; i++)
		if (label_protocol_number(
			    &(struct cell){ values->name[i], strlen(values->name[i]) }) < 0)
			return false;
	return strcmp(name, "protocol") == 0;
}

/* Returns 1, adding nothing, if the column is free text. */
static int add_categories(const struct columns *tables, size_t count, const char *name,
			  struct names *chosen)
{
	struct names values = { 0 };
	size_t rows = 0;
	int result = 0;

	for (size_t i = 0; !result && i < count; i++) {
		result = gather_values(&tables[i], name, &values);
		rows += tables[i].table->rows;
	}
	if (!result &&
	    (values.count > COLUMNS_MAX_CATEGORIES ||
	     (values.count > FEW_CATEGORIES && values.count * MIN_ROWS_A_CATEGORY > rows)))
		result = 1;
	if (!result && are_protocols(name, &values)) {
		names_add(chosen, name);
	} else if (!result) {
		names_sort(&values);
		for (size_t i = 0; i < values.count; i++) {
			char *feature = mem_printf("%s=%s", name, values.name[i]);

			names_add(chosen, feature);
			free(feature);
		}
	}
	names_free(&values);
	return result;
}

static int add_column(const struct columns *tables, size_t count, int column, struct names *chosen)
{
	if (tables->column[column].text)
		return add_categories(tables, count, tables->names.name[column], chosen);
	names_add(chosen, tables->names.name[column]);
	return 0;
}

static int add_named(const struct columns *tables, size_t count, const struct names *named,
		     struct names *chosen)
{
	for (size_t i = 0; i < named->count; i++) {
		int column = columns_find(tables, named->name[i]);
		int result = 0;

		if (column >= 0)
			result = add_column(tables, count, column, chosen);
		else
			names_add(chosen, named->name[i]);
		if (result > 0)
			return err_set("%s: '%s' is text with too many values to be a feature",
				       tables->table->path, named->name[i]);
		if (result)
			return -1;
	}
	return 0;
}

static bool same_set(const struct names *one, const struct names *other)
{
	for (size_t i = 0; i < one->count; i++)
		if (names_find(other, one->name[i]) < 0)
			return false;
	return one->count == other->count;
}

/* An export with just the columns of a set of features stands for that set, in its order. */
static void follow_export(struct names *chosen, bool quiet)
{
	static const char *const sets[] = { "portable", "all",	"paper",
					    "early",	"fine", "portable,fine" };
	const size_t columns = chosen->count;

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		struct names exported = { 0 };
		bool same;

		feature_expand(ROWS_TOTALS, &exported);
		feature_expand(sets[i], &exported);
		same = same_set(&exported, chosen);
		names_free(&exported);
		if (!same)
			continue;
		names_free(chosen);
		feature_expand(sets[i], chosen);
		if (!quiet && chosen->count < columns)
			err_note(
				"the table is an export of the %s features, so only those are used",
				sets[i]);
		return;
	}
	if (!quiet)
		err_note(
			"the table is an export of no one set of features, so its totals are used too (" ROWS_TOTALS
			"); give --features to choose");
}

/* Adds to a list for a message. */
static void list_column(char **list, const char *name, const char *remark)
{
	char *longer = mem_printf("%s%s%s%s%s%s", *list ?: "", *list ? ", " : "", name,
				  remark ? " (" : "", remark ?: "", remark ? ")" : "");

	free(*list);
	*list = longer;
}

static int add_all(const struct columns *tables, size_t count, bool quiet, struct names *chosen)
{
	char *categories = NULL;
	char *left_out = NULL;
	int result = 0;

	for (int column = 0; result >= 0 && column < (int)tables->names.count; column++) {
		enum column_role role = tables->column[column].role;
		const char *name = tables->names.name[column];

		if (column == tables->label)
			continue;
		if (role == COLUMN_FEATURE && (result = add_column(tables, count, column, chosen)))
			role = COLUMN_FREE_TEXT;
		if (role != COLUMN_FEATURE)
			list_column(&left_out, name, columns_role_name(role));
		else if (names_find(chosen, name) < 0)
			list_column(&categories, name, NULL);
	}
	if (result >= 0 && !quiet && left_out)
		err_note("columns left out, unless --features names them: %s", left_out);
	if (result >= 0 && !quiet && categories)
		err_note("text columns read as categories: %s", categories);
	if (tables->exported)
		follow_export(chosen, quiet);
	free(categories);
	free(left_out);
	return result < 0 ? -1 : 0;
}

int choice_make(const struct columns *tables, size_t count, const struct names *named, bool quiet,
		struct names *chosen)
{
	if (named ? add_named(tables, count, named, chosen) : add_all(tables, count, quiet, chosen))
		return -1;
	if (!chosen->count)
		return err_set("%s has no feature columns; name some with --features",
			       tables->table->path);
	if (chosen->count > DATASET_MAX_FEATURES)
		return err_set("%s has more features than the limit of %d; choose with --features",
			       tables->table->path, DATASET_MAX_FEATURES);
	return 0;
}
