#include "study/facts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "output/sheet.h"

static const char *intern(struct facts *facts, const char *text)
{
	int number = names_add(&facts->words, text);

	return facts->words.name[number];
}

void facts_add(struct facts *facts, struct fact_keys about, const char *measure, double value)
{
	if (!isfinite(value))
		return;
	about.key[FACT_MEASURE] = measure;
	for (int key = 0; key < FACT_KEYS; key++)
		about.key[key] = about.key[key] ? intern(facts, about.key[key]) : NULL;
	mem_reserve(facts->fact, facts->capacity, facts->count + 1);
	facts->fact[facts->count++] = (struct fact){ about, value };
}

const char *facts_setting(struct facts *facts, size_t setting)
{
	char text[24];

	snprintf(text, sizeof(text), "%zu", setting);
	return intern(facts, text);
}

static int append(void *stream, const char *data, size_t size, size_t rows)
{
	return fwrite(data, 1, size, stream) == size ? 0 : err_set("cannot hold the figures: %m");
}

static int print(const struct facts *facts, FILE *out)
{
	static const struct sheet_column columns[] = {
		{ "experiment", SHEET_TEXT }, { "learner", SHEET_TEXT },
		{ "evaluator", SHEET_TEXT },  { "search", SHEET_TEXT },
		{ "class", SHEET_TEXT },      { "feature", SHEET_TEXT },
		{ "setting", SHEET_TEXT },    { "measure", SHEET_TEXT },
		{ "value", SHEET_NUMBER },
	};
	struct sheet *sheet =
		sheet_open_writer(append, out, SHEET_CSV, columns, ARRAY_SIZE(columns));

	for (const struct fact *fact = facts->fact; fact < facts->fact + facts->count; fact++) {
		for (int key = 0; key < FACT_KEYS; key++)
			sheet_text(sheet, fact->about.key[key]);
		sheet_real(sheet, round(fact->value * 1e6) / 1e6);
	}
	return sheet_close(sheet);
}

int facts_save(const struct facts *facts, const char *path)
{
	size_t size;
	char *text;
	FILE *out = mem_stream(&text, &size);
	int result = print(facts, out);

	fclose(out);
	result = result ?: file_replace(path, text, size);
	free(text);
	return result;
}

void facts_free(struct facts *facts)
{
	names_free(&facts->words);
	free(facts->fact);
}

static bool matches(const struct fact *fact, const struct facts_query *query)
{
	if (strcmp(fact->about.key[FACT_EXPERIMENT], query->experiment) != 0)
		return false;
	for (int m = 0; m < FACTS_MAX_MEASURES && query->measures[m]; m++)
		if (strcmp(fact->about.key[FACT_MEASURE], query->measures[m]) == 0)
			return true;
	return false;
}

/* The number of the row or column that is named by some of a fact's keys. */
static size_t place(struct names *names, const struct fact *fact, unsigned int keys)
{
	char *name = NULL;
	size_t number;

	for (int key = 0; key < FACT_KEYS; key++) {
		char *before = name;

		if (!(keys >> key & 1) || !fact->about.key[key])
			continue;
		name = mem_printf("%s%s%s", before ?: "", before ? ", " : "", fact->about.key[key]);
		free(before);
	}
	number = names_add(names, name ?: "");
	free(name);
	return number;
}

struct grid facts_grid(const struct facts *facts, const struct facts_query *query)
{
	const struct fact *end = facts->fact + facts->count;
	struct grid grid = { 0 };
	size_t *terms;

	for (const struct fact *fact = facts->fact; fact < end; fact++) {
		if (!matches(fact, query))
			continue;
		place(&grid.rows, fact, query->down);
		place(&grid.columns, fact, query->across);
	}
	grid.cell = mem_alloc(grid.rows.count * grid.columns.count, sizeof(*grid.cell));
	terms = mem_alloc(grid.rows.count * grid.columns.count, sizeof(*terms));
	for (const struct fact *fact = facts->fact; fact < end; fact++) {
		size_t at;

		if (!matches(fact, query))
			continue;
		at = place(&grid.rows, fact, query->down) * grid.columns.count +
		     place(&grid.columns, fact, query->across);
		grid.cell[at] += fact->value;
		terms[at]++;
	}
	for (size_t at = 0; at < grid.rows.count * grid.columns.count; at++)
		grid.cell[at] = terms[at] ? grid.cell[at] / terms[at] : NAN;
	free(terms);
	return grid;
}

static double row_mean(const struct grid *grid, size_t row, size_t columns)
{
	double sum = 0;
	size_t terms = 0;

	for (size_t column = 0; column < grid->columns.count && column < columns; column++) {
		if (isnan(grid_cell(grid, row, column)))
			continue;
		sum += grid_cell(grid, row, column);
		terms++;
	}
	return terms ? sum / terms : 0;
}

static int higher_first(const void *a, const void *b, void *means)
{
	size_t one = *(const size_t *)a, other = *(const size_t *)b;
	double gap = ((double *)means)[other] - ((double *)means)[one];

	return gap > 0 || (gap == 0 && one > other) ? 1 : -1;
}

void grid_sort(struct grid *grid, size_t columns)
{
	size_t *order = mem_alloc(grid->rows.count, sizeof(*order)), width = grid->columns.count;
	double *cell = mem_alloc(grid->rows.count * width, sizeof(*cell));
	double *means = mem_alloc(grid->rows.count, sizeof(*means));
	struct names rows = { 0 };

	for (size_t row = 0; row < grid->rows.count; row++) {
		order[row] = row;
		means[row] = row_mean(grid, row, columns);
	}
	qsort_r(order, grid->rows.count, sizeof(*order), higher_first, means);
	for (size_t row = 0; row < grid->rows.count; row++) {
		names_add(&rows, grid->rows.name[order[row]]);
		memcpy(cell + row * width, grid->cell + order[row] * width, width * sizeof(*cell));
	}
	names_free(&grid->rows);
	free(grid->cell);
	free(order);
	free(means);
	grid->rows = rows;
	grid->cell = cell;
}

void grid_free(struct grid *grid)
{
	names_free(&grid->rows);
	names_free(&grid->columns);
	free(grid->cell);
}

bool grid_range(const struct grid *grid, bool positive, double *low, double *high)
{
	*low = INFINITY;
	*high = -INFINITY;
	for (size_t at = 0; at < grid->rows.count * grid->columns.count; at++) {
		if (positive && grid->cell[at] <= 0)
			continue;
		*low = fmin(*low, grid->cell[at]);
		*high = fmax(*high, grid->cell[at]);
	}
	return *low <= *high;
}
