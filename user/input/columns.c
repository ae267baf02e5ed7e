#include "input/columns.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "meter/feature.h"

/* Spread over the table. A column that is empty in them all is then searched in full. */
#define SURVEY_CELLS 20000

#define SIDE \
	"@(src|dst|source|dest|destination|client|server|orig|resp|local|remote|cli|srv|s|d|ds)"
#define ADDRESS "@(ip|ipv[46]|?(ip|ipv[46]|mac)addr?(ess)|mac|oui|host)"
#define LABEL_NAMES "@(label?(s)|class?([0-9])|target|applicationname)"

/* Patterns for table_name_key() of a column's name. */
static const struct {
	enum column_role role;
	const char *pattern;
} roles[] = {
	{ COLUMN_ADDRESS, "?(ip|ipv[46])?(" SIDE ")" ADDRESS "?(int|num|numeric)" },
	{ COLUMN_ADDRESS,
	  "@(?(ip|ipv[46]|eth)@(src|dst)|source|destination|[sd]a|id@(orig|resp)h)" },
	{ COLUMN_PORT, "?(l4|tcp|udp)?(" SIDE ")?(transport)port?(no|num|number)" },
	{ COLUMN_PORT, "@(port@(src|dst)|[sd]p|id@(orig|resp)p)" },
	{ COLUMN_ID,
	  "@(?(flow|row|record|session|stream|conn|u|uu)id|flowkey|index|idx|row?(no|num|number)|no|unnamed*|)" },
	{ COLUMN_TIME,
	  "@(ts|te|?([sl]|date|start|end|first|last)time|date|epoch|start|end)?([mun]s|sec|utc)" },
	{ COLUMN_TIME,
	  "@(*timestamp*|*@(first|last)seen*|flow@(start|end)*|time@(start|end|first|last))" },
	{ COLUMN_LABEL, LABEL_NAMES },
	{ COLUMN_LABEL, "@(app|category|application*|ndpiproto*|l7proto*|protocolname|attackcat|"
			"detailedlabel|*servername*|*fingerprint|useragent)" },
	{ COLUMN_NOTE,
	  "@(capture|interface|endreason|confidence|contenttype|@(note|comment|remark)?(s))" },
};

const char *columns_role_name(enum column_role role)
{
	static const char *const names[] = {
		[COLUMN_FEATURE] = "feature", [COLUMN_ADDRESS] = "address",
		[COLUMN_PORT] = "port",	      [COLUMN_ID] = "id",
		[COLUMN_TIME] = "time",	      [COLUMN_LABEL] = "label",
		[COLUMN_NOTE] = "note",	      [COLUMN_FREE_TEXT] = "free text",
		[COLUMN_EMPTY] = "empty",
	};

	return names[role];
}

static bool name_matches(const char *name, const char *pattern)
{
	char *key = table_name_key(name);
	bool matches = fnmatch(pattern, key, FNM_EXTMATCH) == 0;

	free(key);
	return matches;
}

static enum column_role role_by_name(const char *name)
{
	if (fnmatch("*@([-_. ][iI][dD]|[a-z]I[dD])", name, FNM_EXTMATCH) == 0)
		return COLUMN_ID;
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (name_matches(name, roles[i].pattern))
			return roles[i].role;
	return COLUMN_FEATURE;
}

static enum column_role role_by_text(const struct cell *cell)
{
	static const char date[] =
		"@(+([0-9])[-/.]+([0-9])[-/.]+([0-9])?([ T]*)|+([0-9]):[0-5][0-9]*)";
	enum column_role role = COLUMN_FEATURE;
	struct in6_addr address;
	char text[64];

	snprintf(text, sizeof(text), "%.*s", CELL_SHOWN(cell));
	if (inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1 ||
	    fnmatch("??:??:??:??:??:??", text, 0) == 0)
		role = COLUMN_ADDRESS;
	else if (fnmatch(date, text, FNM_EXTMATCH) == 0)
		role = COLUMN_TIME;
	return role;
}

struct tally {
	size_t numbers;
	size_t texts;
	size_t counting; /* numbers that are one more than their row's */
	bool fractional;
	struct cell first_text;
};

static int tally_rows(const struct table *table, size_t step, struct tally *tallies)
{
	struct cell *cells = mem_alloc(table->columns, sizeof(*cells));
	int result = 0;

	memset(tallies, 0, table->columns * sizeof(*tallies));
	for (size_t row = 0; row < table->rows; row += step) {
		result = table_cells(table, row, cells);
		if (result)
			break;
		for (size_t i = 0; i < table->columns; i++) {
			struct tally *tally = &tallies[i];
			double value;
			enum number_kind kind = number_parse(&cells[i], table->numbers, &value);

			if (kind == NUMBER_TEXT && !tally->texts++)
				tally->first_text = cells[i];
			tally->numbers += kind != NUMBER_TEXT && kind != NUMBER_MISSING;
			tally->counting += value == row + 1;
			tally->fractional |= value > floor(value);
		}
	}
	free(cells);
	return result;
}

/* The flow feature that a column's name stands for, however it is spaced; or NULL. */
static const struct feature *feature_named(const char *name)
{
	/* A table's port column may hold service names, or be its label. */
	for (size_t i = 0; i < feature_count && features[i].kind != FEATURE_PORT; i++)
		if (table_same_name(name, features[i].name) ||
		    (features[i].netmate_name && table_same_name(name, features[i].netmate_name)))
			return &features[i];
	return NULL;
}

static void judge_contents(struct column *column, const struct table_column *declared,
			   const struct tally *tally, enum table_form form)
{
	const struct feature *feature = feature_named(declared->name);
	/* Other features' names are plain words, such as "reply", which any table may use. */
	bool numeric = declared->type == TABLE_NUMERIC ||
		       (feature && feature->kind != FEATURE_PROTOCOL &&
			feature->sets & (FEATURE_PAPER | FEATURE_EARLY));

	/* A stray word among numbers is a mistake to report, unless ARFF declares it a value. */
	column->text = !numeric && tally->texts > (form == TABLE_ARFF ? 0 : tally->numbers);
	column->fractional = tally->fractional;
	column->empty = !tally->numbers && !tally->texts;
	if (column->role != COLUMN_FEATURE)
		return;
	if (declared->type == TABLE_DATE)
		column->role = COLUMN_TIME;
	else if (column->text)
		column->role = role_by_text(&tally->first_text);
	else if (column->empty)
		column->role = COLUMN_EMPTY;
	/* R names an unnamed index so when it reads a table, and then writes it out again. */
	else if (strcmp(declared->name, "X") == 0 && tally->counting == tally->numbers)
		column->role = COLUMN_ID;
}

static int survey_contents(struct columns *columns)
{
	const struct table *table = columns->table;
	struct tally *tallies = mem_alloc(table->columns, sizeof(*tallies));
	size_t step = 1 + table->rows * table->columns / SURVEY_CELLS;
	int result = tally_rows(table, step, tallies);

	for (size_t i = 0; !result && step > 1 && i < table->columns; i++) {
		bool nominal = table->form == TABLE_ARFF && !table->column[i].type &&
			       i + 1 < table->columns;

		if ((columns->column[i].role == COLUMN_FEATURE || i + 1 == table->columns) &&
		    !tallies[i].texts && (nominal || !tallies[i].numbers))
			result = tally_rows(table, step = 1, tallies);
	}
	for (size_t i = 0; i < table->columns; i++)
		judge_contents(&columns->column[i], &table->column[i], &tallies[i], table->form);
	free(tallies);
	return result;
}

static int column_named_as_label(const struct table *table)
{
	for (int i = table->columns - 1; i >= 0; i--)
		if (name_matches(table->column[i].name, LABEL_NAMES))
			return i;
	return -1;
}

/* Why the last column is no label, or NULL if it may be. */
static const char *objection_to_last(const struct columns *columns, int at,
				     const struct names *wanted)
{
	const struct column *last = &columns->column[at];
	const char *name = columns->table->column[at].name;
	const struct feature *feature = feature_named(name);

	for (size_t i = 0; wanted && i < wanted->count; i++)
		if (table_same_name(wanted->name[i], feature ? feature->name : name))
			return "a feature";
	if (feature && feature->kind != FEATURE_PROTOCOL && !last->text)
		return "a feature";
	if (last->role == COLUMN_NOTE || last->role == COLUMN_TIME || last->role == COLUMN_ADDRESS)
		return "not a class";
	return last->fractional && !last->text && last->role != COLUMN_LABEL ? "a measurement"
									     : NULL;
}

static int choose_label(struct columns *columns, const char *name, const struct names *wanted,
			bool needed)
{
	const struct table *table = columns->table;
	const int named = column_named_as_label(table);
	int last = table->columns - 1;
	const char *objection;

	while (last > 0 && last != named && columns->column[last].empty)
		last--;
	objection = objection_to_last(columns, last, wanted);
	columns->label_in_doubt = !name && needed && named >= 0 && named != last;
	if (name) {
		columns->label = table_find(table, name);
		if (columns->label < 0)
			return err_set("%s has no column '%s'; check --label-column", table->path,
				       name);
	} else if (!needed) {
		columns->label = -1;
	} else if (named >= 0 && (objection || !columns->column[last].text)) {
		columns->label = named;
	} else if (objection) {
		return err_set(
			"%s has no labels: its last column, '%s', is %s; give --label-column",
			table->path, table->column[last].name, objection);
	} else {
		columns->label = last;
	}
	return 0;
}

static void name_column(struct columns *columns, int column)
{
	const struct table *table = columns->table;
	const char *name = table->column[column].name;
	const struct feature *feature = column == columns->label ? NULL : feature_named(name);
	int rightful = feature ? table_find(table, feature->name) : -1;
	char *unique;

	if (feature && (rightful < 0 || rightful == column || rightful == columns->label))
		name = feature->name;
	if (column == columns->label)
		name = "\n";
	unique = *name ? mem_string(name) : mem_printf("column %d", column + 1);
	/* As pandas numbers the repeats of a name. */
	for (int repeat = 1; names_find(&columns->names, unique) >= 0; repeat++) {
		free(unique);
		unique = mem_printf("%s.%d", name, repeat > 8 ? column + repeat : repeat);
	}
	names_add(&columns->names, unique);
	free(unique);
}

int columns_survey(struct columns *columns, const struct table *table, const char *label,
		   const struct names *wanted, bool needs_label)
{
	*columns = (struct columns){ table, mem_alloc(table->columns, sizeof(struct column)) };
	for (size_t i = 0; i < table->columns; i++)
		columns->column[i].role = role_by_name(table->column[i].name);
	if (survey_contents(columns) || choose_label(columns, label, wanted, needs_label))
		return -1;
	for (size_t i = 0; i < table->columns; i++)
		name_column(columns, i);
	columns->capture = table_find(table, "capture");
	columns->exported = columns->capture >= 0 && table_find(table, "end_reason") >= 0;
	return 0;
}

void columns_free(struct columns *columns)
{
	names_free(&columns->names);
	free(columns->column);
}

int columns_find(const struct columns *columns, const char *feature)
{
	int found = names_find(&columns->names, feature);

	for (size_t i = 0; found < 0 && i < columns->names.count; i++)
		if (table_same_name(columns->names.name[i], feature))
			found = i;
	return found == columns->label ? -1 : found;
}
