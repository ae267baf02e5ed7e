/* A grid as inline SVG. Each column is a series. The classes that it uses are styled in page.c. */
#pragma once

#include "study/html.h"

enum plot_kind {
	PLOT_DOTS,  /* a line of marks for each row */
	PLOT_BARS,  /* a bar for each row, from its first column */
	PLOT_BOXES, /* the extremes and quartiles of each row */
	PLOT_LINES, /* rows are named by ascending numbers, which go along a logarithmic axis */
};

struct plot {
	enum plot_kind kind;
	enum html_unit unit;
	bool log;  /* of the values */
	bool wide; /* takes the page's width, and not half of it */
};

/* `along` says what the rows are. */
void plot_draw(FILE *out, const struct grid *grid, const struct plot *plot, const char *title,
	       const char *along);
