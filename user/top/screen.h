/* Draws a board on the terminal with ncurses, at whatever size the terminal has. */
#pragma once

#include "top/ranking.h"

struct screen {
	const char *title;
	const char *trouble; /* why the latest look failed, or NULL */
	bool paused;
	bool typing;	  /* keys go to the filter */
	size_t first_row; /* of the ranking; screen_draw() keeps it in range */
	size_t page_rows; /* set by screen_draw() */
	void *terminal;
};

int screen_open(struct screen *screen);
void screen_close(struct screen *screen);
void screen_draw(struct screen *screen, const struct board *board, const struct ranking *ranking);
