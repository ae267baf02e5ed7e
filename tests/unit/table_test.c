#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "base/rng.h"
#include "table/table.h"

static const struct number_style point = { '.', true };
static const struct number_style comma = { ',', true };

static struct table *open_text(const char *text)
{
	return table_open_text("t.csv", text, strlen(text), 0);
}

static void assert_said(const char *words)
{
	if (!strstr(err_text(), words))
		fail_msg("'%s' does not say '%s'", err_text(), words);
}

static void assert_rounds_as_strtod(const char *text)
{
	double expected = strtod(text, NULL);
	double value;

	if (number_parse_quick(text, '.', &value) && value != expected)
		fail_msg("%s came out as %.17g", text, value);
	assert_int_equal(number_parse(&(struct cell){ text, strlen(text) }, point, &value),
			 NUMBER_PLAIN);
	assert_true(value == expected);
}

static void numbers_round_as_strtod_does(void **state)
{
	static const char ties[][24 + NUMBER_PADDING] = {
		"9007199254740993.0", "9007199254740993.001", "9007199254740995.00",
		"4503599627370497.5", "9.999999999999999999", "999999999999999999.9",
		"9007199254740993",   "999999999999999999.",  "18446744073709551616",
	};
	struct rng rng = rng_seed(1, 0);

	for (size_t i = 0; i < ARRAY_SIZE(ties); i++)
		assert_rounds_as_strtod(ties[i]);
	for (int i = 0; i < 300000; i++) {
		size_t length = 2 + rng_below(&rng, 21);
		char text[24 + NUMBER_PADDING] = "";

		for (size_t at = 0; at < length; at++)
			text[at] = '0' + rng_below(&rng, 10);
		text[1 + rng_below(&rng, length - 1)] = '.';
		assert_rounds_as_strtod(text);
	}
}

static void numbers_are_read_as_spreadsheets_show_them(void **state)
{
	const struct number_style unsure = { ',' };
	const struct {
		const char *text;
		struct number_style style;
		enum number_kind kind;
		double value;
	} cases[] = {
		{ "1,234,567.5", point, NUMBER_PLAIN, 1234567.5 },
		{ "1.234.567,5", comma, NUMBER_PLAIN, 1234567.5 },
		{ "1\u00a0234,5", comma, NUMBER_PLAIN, 1234.5 },
		{ "\u22121,5E+03", comma, NUMBER_PLAIN, -1500 },
		{ "+.5", point, NUMBER_PLAIN, 0.5 },
		{ "TRUE", point, NUMBER_PLAIN, 1 },
		{ "0.125", unsure, NUMBER_PLAIN, 0.125 },
		{ "1.234", unsure, NUMBER_AMBIGUOUS },
		{ "1,234", (struct number_style){ '.' }, NUMBER_AMBIGUOUS },
		{ "1,23", point, NUMBER_TEXT },
		{ "0x10", point, NUMBER_TEXT },
		{ "12 ms", point, NUMBER_TEXT },
		{ "1e999", point, NUMBER_INFINITE },
		{ "-Infinity", point, NUMBER_INFINITE },
		{ "nan", point, NUMBER_MISSING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct cell cell = { cases[i].text, strlen(cases[i].text) };
		double value;

		assert_int_equal(number_parse(&cell, cases[i].style, &value), cases[i].kind);
		assert_true(cases[i].kind == NUMBER_PLAIN ? value == cases[i].value : isnan(value));
	}
}

static void quoted_cells_keep_delimiters_quotes_and_line_breaks(void **state)
{
	static const char *const expected[] = { "a,b",	    "say \"hi\"", "one\n\"two\"\nthree",
						"5\" disk", "it's",	  "'tis",
						"=1+1",	    "C:\\new" };
	struct table *table = open_text("n,text\n1,\"a,b\"\n2,\"say \"\"hi\"\"\"\n"
					"3,\"one\n\"\"two\"\"\nthree\"\n4,5\" disk\n5,'it\\'s'\n"
					"6,'tis\n7,'=1+1\n8,\"C:\\new\"\n");

	assert_int_equal(table->rows, ARRAY_SIZE(expected));
	assert_int_equal(table->row[3].line, 7);
	for (size_t row = 0; row < table->rows; row++) {
		struct cell cells[2];
		char *text;

		assert_int_equal(table_cells(table, row, cells), 0);
		text = table_name(table, 0, &cells[1]);
		assert_string_equal(text, expected[row]);
		free(text);
	}
	table_close(table);
}

static void the_header_is_found_under_titles(void **state)
{
	static const char *const texts[] = {
		"sep=;\na;b;c\n1;2;x\n",
		"Flows, by week, of the lab,\na;b;c\n1,5;2,5;x\n3,5;4,5;y\n",
		"Report,May 2020,\n,,\na,b,c\n1,2,x\n3,4,y\n",
		"Rows:,2,\na,b,c\n1,2,x\n3,4,y\n",
		"# one, two, three\na,b,c\n1,2,x\n",
		"a,b,c\n1,2,0;0;5\n3,4,1;2;3\n5,6,7;8;9,\n6,7,7;8;9,\n7,8,1;1;1\n",
		"# a,b,c\n1,2,3\n",
		"a,b,c\nred,round,x\ngreen,long,y\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct table *table = open_text(texts[i]);

		assert_non_null(table);
		assert_int_equal(table->columns, 3);
		assert_string_equal(table->column[0].name, "a");
		assert_string_equal(table->column[2].name, "c");
		table_close(table);
	}
}

static void an_arff_row_may_carry_a_weight(void **state)
{
	struct table *table = open_text("@relation r\n@attribute a real\n@data\n7,{2.5}\n8\n");
	struct cell cell;
	double value;
	struct table_reading reading = { &(int32_t){ 0 }, &value, &cell };

	assert_int_equal(table_read(table, 0, &reading), 0);
	assert_true(value == 7 && reading.weight == 2.5);
	assert_int_equal(table_read(table, 1, &reading), 0);
	assert_true(value == 8 && reading.weight == 1);
	table_close(table);
}

static void faults_are_named_with_their_line(void **state)
{
	static const char *const cases[][2] = {
		{ "a,b\n1,x\n\n2\n3,y\n", "line 4: 1 cell under 2" },
		{ "a,b\n1,x\n2,y,z\n3,y\n", "line 3: 3 cells under 2" },
		{ "a,b\n1,x\n2,\"y\n3,y\n", "line 3: a quote is never closed" },
		{ "# \"a,b\n1,x\n", "line 1: a quote is never closed" },
		{ "1,2,x\n3,4,y\n", "line 1: expected column names" },
		{ "a,\xe9\n1,x\n", "line 1: the text is not UTF-8" },
		{ "\xff\xfe", "UTF-16" },
		{ "\n\n", "is empty" },
		{ "@relation r\n@attribute a b real\n@data\n", "line 2: 'a' has the type 'b'" },
		{ "@relation r\n@attribute a real\n", "no @data" },
		{ "@relation r\n@attribute a real\n@data\n{1 5}\n", "line 4: a sparse row" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct table *table = open_text(cases[i][0]);
		struct cell cells[2];
		bool failed = !table;

		for (size_t row = 0; !failed && row < table->rows; row++)
			failed = table_cells(table, row, cells);
		assert_true(failed);
		assert_said(cases[i][1]);
		table_close(table);
	}
}

static void input_past_a_limit_is_refused(void **state)
{
	const size_t size = TABLE_MAX_LINE_BYTES + 16;
	char *text = memset(mem_alloc(size, 1), 'x', size);

	assert_null(table_open_text("t.csv", text, size, 0));
	assert_said("line 1: the line is longer than the limit");
	for (size_t i = 1; i < size; i += 2)
		text[i] = ',';
	assert_null(table_open_text("t.csv", text, 2 * TABLE_MAX_COLUMNS + 1, 0));
	assert_said("more columns than the limit");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_round_as_strtod_does),
		cmocka_unit_test(numbers_are_read_as_spreadsheets_show_them),
		cmocka_unit_test(quoted_cells_keep_delimiters_quotes_and_line_breaks),
		cmocka_unit_test(the_header_is_found_under_titles),
		cmocka_unit_test(an_arff_row_may_carry_a_weight),
		cmocka_unit_test(faults_are_named_with_their_line),
		cmocka_unit_test(input_past_a_limit_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
