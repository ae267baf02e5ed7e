/* Text, numbers and tables in HTML. */
#pragma once

#include <stdio.h>

#include "study/facts.h"

enum html_unit {
	HTML_SHARE, /* 0 to 1, shown as a percentage */
	HTML_SECONDS,
	HTML_COUNT,
	HTML_RATE, /* a count that is known only roughly */
};

/* Any bytes as text, in an element or in a quoted attribute. */
void html_text(FILE *out, const char *text);
/* The same, cut short with an ellipsis if it has over `most` characters. */
void html_short_text(FILE *out, const char *text, size_t most);

/* A measured value, and the round value at a tick of an axis. */
void html_number(FILE *out, double value, enum html_unit unit);
void html_tick(FILE *out, double value, enum html_unit unit);

/* With `shaded`, the cells that call for attention are darker: low shares, or else high values. */
void html_table(FILE *out, const struct grid *grid, const char *corner, enum html_unit unit,
		bool shaded);
