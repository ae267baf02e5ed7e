#include "top/keys.h"

#include <curses.h>
#include <string.h>
#include <sys/param.h>

#define ESCAPE 27
#define DELETE 127

static bool is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static void type_into_filter(int key, struct screen *screen, struct ranking *ranking)
{
	size_t length = strlen(ranking->filter);

	if (key == '\n' || key == KEY_ENTER || key == ESCAPE) {
		screen->typing = false;
		length = key == ESCAPE ? 0 : length;
	} else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
		while (length && is_continuation(ranking->filter[--length]))
			;
	} else if (key >= ' ' && key < KEY_MIN - 1 && length + 1 < sizeof(ranking->filter)) {
		ranking->filter[length++] = key;
	}
	ranking->filter[length] = '\0';
	screen->first_row = 0;
}

static void scroll_by_key(int key, struct screen *screen)
{
	size_t *row = &screen->first_row;

	if (key == KEY_DOWN || key == KEY_NPAGE)
		*row += key == KEY_DOWN ? 1 : screen->page_rows;
	else if (key == KEY_UP || key == KEY_PPAGE)
		*row -= MIN(*row, key == KEY_UP ? 1 : screen->page_rows);
	else if (key == KEY_HOME || key == KEY_END)
		*row = key == KEY_HOME ? 0 : RANKING_ROWS;
}

bool keys_apply(int key, struct screen *screen, struct ranking *ranking)
{
	if (screen->typing) {
		type_into_filter(key, screen, ranking);
		return true;
	}
	switch (key) {
	case 'q':
		return false;
	case 's':
		ranking->order = (ranking->order + 1) % RANKING_ORDERS;
		screen->first_row = 0;
		break;
	case 'r':
		ranking->reversed = !ranking->reversed;
		screen->first_row = 0;
		break;
	case 'p':
	case ' ':
		screen->paused = !screen->paused;
		break;
	case '/':
		screen->typing = true;
		break;
	case ESCAPE:
		*ranking->filter = '\0';
		break;
	default:
		scroll_by_key(key, screen);
	}
	return true;
}
