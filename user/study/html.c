#include "study/html.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/mem.h"
#include "output/quote.h"

/* The darkest shade, through which text still reads well. */
#define MAX_OPACITY 0.55

/* For the caller to free: valid UTF-8 with no control characters. */
static char *printable(const char *text)
{
	char *copy = mem_alloc(quote_room(strlen(text)) + 1, 1);

	*quote_terminal(copy, text) = '\0';
	return copy;
}

void html_short_text(FILE *out, const char *text, size_t most)
{
	char *clean = printable(text);
	size_t characters = 0;

	for (const char *at = clean; *at; at++) {
		bool starts_character = (*at & 0xc0) != 0x80;

		if (starts_character && characters++ == most) {
			fputs("…", out);
			break;
		}
		if (strchr("&<>\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			fputc(*at, out);
	}
	free(clean);
}

void html_text(FILE *out, const char *text)
{
	html_short_text(out, text, SIZE_MAX);
}

/* Three digits, after the largest prefix that leaves a value of 1 or more. */
static void print_scaled(FILE *out, double value, const char *const *suffixes)
{
	for (; suffixes[1] && value >= 999.5; suffixes++)
		value /= 1000;
	fprintf(out, value >= 999.5 ? "%.0f%s" : "%.3g%s", value, *suffixes);
}

void html_tick(FILE *out, double value, enum html_unit unit)
{
	static const char *const times[] = { " µs", " ms", " s", NULL };
	static const char *const counts[] = { "", " k", " M", " G", NULL };

	if (unit == HTML_SHARE)
		fprintf(out, "%.4g%%", 100 * value);
	else if (unit == HTML_SECONDS)
		print_scaled(out, value * 1e6, times);
	else if (value >= 999.5 && value < 1e4)
		fprintf(out, "%.0f", value);
	else
		print_scaled(out, value, counts);
}

void html_number(FILE *out, double value, enum html_unit unit)
{
	if (unit == HTML_SHARE)
		fprintf(out, "%.2f%%", 100 * value);
	else if (unit == HTML_COUNT && value >= 999.5 && value < 1e5)
		fprintf(out, "%.0f", value);
	else
		html_tick(out, value, unit);
}

/* From 0 to 1. The root tells 99% from 97% even beside a share of 50%. */
static double shade(double value, double low, double high, enum html_unit unit)
{
	if (unit == HTML_SHARE)
		return sqrt((high - value) / fmax(high - low, 0.05));
	if (high <= low || value <= low)
		return 0;
	return unit == HTML_SECONDS ? log(value / low) / log(high / low)
				    : (value - low) / (high - low);
}

static void print_heading(FILE *out, const char *scope, const char *text)
{
	fprintf(out, "<th scope=\"%s\">", scope);
	html_text(out, text);
	fputs("</th>", out);
}

void html_table(FILE *out, const struct grid *grid, const char *corner, enum html_unit unit,
		bool shaded)
{
	double low, high;

	shaded = grid_range(grid, unit == HTML_SECONDS, &low, &high) && shaded;
	fputs("<div class=\"scroll\"><table>\n<thead><tr>", out);
	print_heading(out, "col", corner);
	for (size_t column = 0; column < grid->columns.count; column++)
		print_heading(out, "col", grid->columns.name[column]);
	fputs("</tr></thead>\n<tbody>\n", out);
	for (size_t row = 0; row < grid->rows.count; row++) {
		fputs("<tr>", out);
		print_heading(out, "row", grid->rows.name[row]);
		for (size_t column = 0; column < grid->columns.count; column++) {
			double value = grid_cell(grid, row, column);

			if (isnan(value)) {
				fputs("<td class=\"none\">–</td>", out);
				continue;
			}
			fputs("<td", out);
			if (shaded)
				fprintf(out, " style=\"background:rgba(%s,%.2f)\"",
					unit == HTML_SHARE ? "230,110,40" : "50,130,210",
					MAX_OPACITY * shade(value, low, high, unit));
			fputc('>', out);
			html_number(out, value, unit);
			fputs("</td>", out);
		}
		fputs("</tr>\n", out);
	}
	fputs("</tbody></table></div>\n", out);
}
