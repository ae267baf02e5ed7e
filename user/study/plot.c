#include "study/plot.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "output/quote.h"

/* In the units of the view box, which are about pixels. */
#define HALF_WIDTH 520
#define FULL_WIDTH 1100
#define ROW_HEIGHT 22
#define SERIES_OFFSET 4 /* parts the marks of one row, so that none hides another */
#define LINES_HEIGHT 280
#define MARGIN 8
#define CHARACTER_WIDTH 7
#define VALUE_WIDTH 62
#define TICK_SPACING 70

#define LABEL_CHARACTERS 26
#define COLOURS 7
#define SHAPES 4

/* Maps `low` to the coordinate `from`, and `high` to `to`. */
struct axis {
	double low;
	double high;
	double step; /* between ticks; on a logarithmic axis, their ratio */
	bool log;
	double from;
	double to;
};

struct canvas {
	FILE *out;
	const struct grid *grid;
	const struct plot *plot;
	struct axis value;
	double row_height;
};

/* The least of 1, 2 and 5 times a power of ten that is at least `rough`. */
static double round_step(double rough)
{
	double power = pow(10, floor(log10(rough)));

	return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static struct axis value_axis(const struct grid *grid, const struct plot *plot, double from,
			      double to, double tick_spacing)
{
	double ticks = fabs(to - from) / tick_spacing, low, high, step;

	if (!grid_range(grid, plot->log, &low, &high))
		low = high = 1;
	if (plot->log) {
		low = floor(log10(low));
		high = fmax(ceil(log10(high)), low + 1);
		step = ceil((high - low) / (ticks + 1));
		high = low + step * ceil((high - low) / step);
		return (struct axis){ pow(10, low), pow(10, high), pow(10, step), true, from, to };
	}
	if (plot->kind == PLOT_BARS || plot->unit != HTML_SHARE)
		low = 0;
	/* Shares that are nearly equal must not look far apart. */
	low = fmax(fmin(low, high - 0.02), 0);
	high = fmax(high, 0.02);
	step = round_step((high - low) / ticks);
	return (struct axis){ step * floor(low / step + 1e-9),
			      step * ceil(high / step - 1e-9),
			      step,
			      false,
			      from,
			      to };
}

static double locate(const struct axis *axis, double value)
{
	double part = 0.5;

	if (axis->high > axis->low)
		part = axis->log ? log(fmax(value, axis->low) / axis->low) /
					   log(axis->high / axis->low)
				 : (value - axis->low) / (axis->high - axis->low);
	return axis->from + part * (axis->to - axis->from);
}

/* The value of a tick, or NAN past the last. */
static double tick(const struct axis *axis, int number)
{
	double value =
		axis->log ? axis->low * pow(axis->step, number) : axis->low + number * axis->step;

	return value <= axis->high * (1 + 1e-9) ? value : NAN;
}

static void open_text(FILE *out, double x, double y, const char *anchor)
{
	fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" class=\"%s\">", x, y, anchor);
}

static void draw_line(FILE *out, const char *style, double x1, double y1, double x2, double y2)
{
	fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", style, x1, y1, x2, y2);
}

/* Series differ in shape as well as colour. The caller closes the element. */
static void open_mark(FILE *out, size_t series, double x, double y)
{
	static const char *const shapes[SHAPES] = {
		"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
		"m-3.7-3.7h7.4v7.4h-7.4z",
		"m0-5l5 8.6h-10z",
		"m0-5.2l5.2 5.2-5.2 5.2-5.2-5.2z",
	};

	fprintf(out, "<path class=\"mark s%zu\" d=\"M%.1f %.1f%s\">", series % COLOURS, x, y,
		shapes[series % SHAPES]);
}

static void draw_mark(const struct canvas *canvas, size_t row, size_t column, double x, double y)
{
	FILE *out = canvas->out;

	open_mark(out, column, x, y);
	fputs("<title>", out);
	html_text(out, canvas->grid->rows.name[row]);
	fputs(", ", out);
	html_text(out, canvas->grid->columns.name[column]);
	fputs(": ", out);
	html_number(out, grid_cell(canvas->grid, row, column), canvas->plot->unit);
	fputs("</title></path>\n", out);
}

/* A lone series gets an empty line, which keeps plots level with their neighbours. */
static void draw_legend(FILE *out, const struct names *series)
{
	fputs("<p class=\"legend\">", out);
	for (size_t s = 0; series->count > 1 && s < series->count; s++) {
		fputs("<span><svg width=\"12\" height=\"12\" aria-hidden=\"true\">", out);
		open_mark(out, s, 6, 6);
		fputs("</path></svg>", out);
		html_text(out, series->name[s]);
		fputs("</span>", out);
	}
	fputs("</p>\n", out);
}

static void draw_value(const struct canvas *canvas, size_t series, double value, double x, double y)
{
	fprintf(canvas->out, "<text x=\"%.1f\" y=\"%.1f\" class=\"value s%zu\">", x, y,
		series % COLOURS);
	html_number(canvas->out, value, canvas->plot->unit);
	fputs("</text>\n", canvas->out);
}

/* How many numbers stand beside each row. Half a page has no room for several. */
static size_t values_shown(const struct canvas *canvas)
{
	size_t series = canvas->plot->kind == PLOT_DOTS ? canvas->grid->columns.count : 1;

	return series == 1 || canvas->plot->wide ? series : 0;
}

static void draw_dots(const struct canvas *canvas, size_t row, double y)
{
	size_t columns = canvas->grid->columns.count;

	draw_line(canvas->out, "guide", canvas->value.from, y, canvas->value.to, y);
	for (size_t column = 0; column < columns; column++) {
		double value = grid_cell(canvas->grid, row, column);

		if (isnan(value))
			continue;
		draw_mark(canvas, row, column, locate(&canvas->value, value),
			  y + (column - (columns - 1) / 2.0) * SERIES_OFFSET);
		if (values_shown(canvas))
			draw_value(canvas, column, value,
				   canvas->value.to + 12 + column * VALUE_WIDTH, y);
	}
}

static void draw_bar(const struct canvas *canvas, size_t row, double y)
{
	double value = grid_cell(canvas->grid, row, 0), end = locate(&canvas->value, value);

	fprintf(canvas->out,
		"<rect class=\"bar\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"14\"/>\n",
		canvas->value.from, y - 7, end - canvas->value.from);
	draw_value(canvas, 0, value, end + 6, y);
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share)
{
	double place = share * (count - 1), below = sorted[(size_t)place];

	return below + (place - floor(place)) * (sorted[(size_t)ceil(place)] - below);
}

static void draw_box(const struct canvas *canvas, size_t row, double y)
{
	double *values = mem_alloc(canvas->grid->columns.count, sizeof(*values)), x[5];
	size_t count = 0;

	for (size_t column = 0; column < canvas->grid->columns.count; column++)
		if (!isnan(grid_cell(canvas->grid, row, column)))
			values[count++] = grid_cell(canvas->grid, row, column);
	qsort(values, count, sizeof(*values), ascending);
	for (int quarter = 0; quarter < 5; quarter++)
		x[quarter] = locate(&canvas->value, quantile(values, count, quarter / 4.0));
	draw_line(canvas->out, "whisker", x[0], y, x[4], y);
	draw_line(canvas->out, "whisker", x[0], y - 4, x[0], y + 4);
	draw_line(canvas->out, "whisker", x[4], y - 4, x[4], y + 4);
	fprintf(canvas->out,
		"<rect class=\"box\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"14\"/>\n", x[1],
		y - 7, x[3] - x[1]);
	draw_line(canvas->out, "median", x[2], y - 7, x[2], y + 7);
	draw_value(canvas, 0, quantile(values, count, 0.5), canvas->value.to + 12, y);
	free(values);
}

static double label_width(const struct names *labels)
{
	size_t widest = 0;

	for (size_t i = 0; i < labels->count; i++)
		widest = MAX(widest, MIN(quote_width(labels->name[i]), LABEL_CHARACTERS + 1));
	return widest * CHARACTER_WIDTH + 3 * MARGIN;
}

static void draw_rows(struct canvas *canvas, double width, double bottom)
{
	static void (*const draw[])(const struct canvas *, size_t, double) = {
		[PLOT_DOTS] = draw_dots,
		[PLOT_BARS] = draw_bar,
		[PLOT_BOXES] = draw_box,
	};
	const struct names *rows = &canvas->grid->rows;
	const struct axis *axis = &canvas->value;
	FILE *out = canvas->out;

	canvas->value = value_axis(
		canvas->grid, canvas->plot, label_width(rows),
		width - MAX(values_shown(canvas) * VALUE_WIDTH, 2 * MARGIN) - MARGIN, TICK_SPACING);
	for (int t = 0; !isnan(tick(axis, t)); t++) {
		double x = locate(axis, tick(axis, t));

		draw_line(out, "rule", x, MARGIN, x, bottom);
		open_text(out, x, bottom + 12, "tick");
		html_tick(out, tick(axis, t), canvas->plot->unit);
		fputs("</text>\n", out);
	}
	for (size_t row = 0; row < rows->count; row++) {
		double y = MARGIN + (row + 0.5) * canvas->row_height;

		open_text(out, axis->from - MARGIN - 2, y, "label");
		html_short_text(out, rows->name[row], LABEL_CHARACTERS);
		fputs("</text>\n", out);
		draw[canvas->plot->kind](canvas, row, y);
	}
}

static double number_of(const struct grid *grid, size_t row)
{
	return strtod(grid->rows.name[row], NULL);
}

static void draw_series(const struct canvas *canvas, const struct axis *along, size_t column)
{
	const struct grid *grid = canvas->grid;

	fprintf(canvas->out, "<polyline class=\"line s%zu\" points=\"", column % COLOURS);
	for (size_t row = 0; row < grid->rows.count; row++)
		if (!isnan(grid_cell(grid, row, column)))
			fprintf(canvas->out, "%.1f,%.1f ", locate(along, number_of(grid, row)),
				locate(&canvas->value, grid_cell(grid, row, column)));
	fputs("\"/>\n", canvas->out);
	for (size_t row = 0; row < grid->rows.count; row++)
		if (!isnan(grid_cell(grid, row, column)))
			draw_mark(canvas, row, column, locate(along, number_of(grid, row)),
				  locate(&canvas->value, grid_cell(grid, row, column)));
}

static void draw_lines(struct canvas *canvas, double width, double bottom, const char *title)
{
	const struct grid *grid = canvas->grid;
	const struct axis *axis = &canvas->value;
	const struct axis along = { number_of(grid, 0), number_of(grid, grid->rows.count - 1),
				    .log = true, .from = VALUE_WIDTH + 2 * MARGIN,
				    .to = width - 3 * MARGIN };
	FILE *out = canvas->out;
	double free_from = 0;

	canvas->value = value_axis(grid, canvas->plot, bottom, 2 * MARGIN, TICK_SPACING / 2.0);
	for (int t = 0; !isnan(tick(axis, t)); t++) {
		double y = locate(axis, tick(axis, t));

		draw_line(out, "rule", VALUE_WIDTH, y, width - MARGIN, y);
		open_text(out, VALUE_WIDTH - MARGIN, y, "tick label");
		html_tick(out, tick(axis, t), canvas->plot->unit);
		fputs("</text>\n", out);
	}
	for (size_t row = 0; row < grid->rows.count; row++) {
		double x = locate(&along, number_of(grid, row));

		if (x < free_from)
			continue;
		free_from = x + (quote_width(grid->rows.name[row]) + 1) * CHARACTER_WIDTH;
		open_text(out, x, bottom + 16, "tick");
		html_tick(out, number_of(grid, row), HTML_COUNT);
		fputs("</text>\n", out);
	}
	open_text(out, (along.from + along.to) / 2, bottom + 36, "tick");
	fprintf(out, "%s</text>\n", title);
	for (size_t column = 0; column < grid->columns.count; column++)
		draw_series(canvas, &along, column);
}

void plot_draw(FILE *out, const struct grid *grid, const struct plot *plot, const char *title,
	       const char *along)
{
	size_t series = plot->kind == PLOT_BOXES ? 1 : grid->columns.count;
	struct canvas canvas = { out, grid, plot,
				 .row_height = ROW_HEIGHT + (series - 1) * SERIES_OFFSET / 2.0 };
	bool lines = plot->kind == PLOT_LINES;
	size_t bottom = lines ? LINES_HEIGHT : MARGIN + grid->rows.count * canvas.row_height;
	int width = plot->wide ? FULL_WIDTH : HALF_WIDTH;

	if (series > 1 || !plot->wide)
		draw_legend(out, &grid->columns);
	fprintf(out, "<svg class=\"plot\" viewBox=\"0 0 %d %zu\" role=\"img\" aria-label=\"%s\">\n",
		width, bottom + (lines ? 48 : 24), title);
	if (lines)
		draw_lines(&canvas, width, bottom, along);
	else
		draw_rows(&canvas, width, bottom);
	fputs("</svg>\n", out);
}
