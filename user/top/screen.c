#include "top/screen.h"

#include <curses.h>
#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <wchar.h>

#include "base/mem.h"

#define ESCAPE_WAIT_MS 50
#define COLOURS 6
#define EIGHTHS 8
#define RATE_WIDTH 12
#define COUNT_WIDTH 9
#define CLASS_WIDTH_MIN 7
#define CLASS_WIDTH_MAX 20
#define IPV4_END_WIDTH 21
/* A class stays listed this many looks after its last flow or packet. */
#define QUIET_LOOKS 60

struct glyphs {
	const char *level[EIGHTHS + 1]; /* rising from the baseline */
	const char *part[EIGHTHS + 1];	/* growing from the left */
};

static const struct glyphs blocks = { { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
				      { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" } };
static const struct glyphs ascii = { { " ", "_", "_", ".", "-", "-", "=", "#", "#" },
				     { " ", "|", "|", "|", "|", "#", "#", "#", "#" } };

/* The place of the next field, and what the rows of one frame share. */
struct pen {
	int y;
	int x;
	const struct board *board;
	const struct glyphs *glyphs;
	int class_width;
};

int screen_open(struct screen *screen)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return err_set("top needs a terminal; 'flowbpf dump' prints the flows once");
	setlocale(LC_CTYPE, "");
	screen->terminal = newterm(NULL, stdout, stdin);
	if (!screen->terminal)
		return err_set("cannot drive the terminal '%s'; set TERM to xterm or the like",
			       getenv("TERM") ?: "");
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_WAIT_MS);
	curs_set(0);
	if (!getenv("NO_COLOR") && has_colors() && start_color() == OK &&
	    use_default_colors() == OK)
		for (short colour = 1; colour <= COLOURS; colour++)
			init_pair(colour, colour % COLOURS + 1, -1);
	return 0;
}

void screen_close(struct screen *screen)
{
	endwin();
	delscreen(screen->terminal);
}

/* Writes a field of `width` columns and a gap: left-aligned, or right-aligned if negative. */
static void put(struct pen *pen, int width, const char *text)
{
	const int room = MIN(abs(width), COLS - pen->x);
	const char *end = text + strlen(text);
	mbstate_t state = { 0 };
	int used = 0;

	if (width < 0)
		used = MAX(0, -width - (int)(end - text));
	while (text < end) {
		wchar_t letter;
		size_t length = mbrtowc(&letter, text, end - text, &state);

		if (length > (size_t)(end - text) || wcwidth(letter) < 0) {
			state = (mbstate_t){ 0 };
			letter = L'?';
			length = 1;
		}
		if (used + wcwidth(letter) > room)
			break;
		mvaddnwstr(pen->y, pen->x + used, &letter, 1);
		used += wcwidth(letter);
		text += length;
	}
	pen->x += abs(width) + 1;
}

static void put_spelled(struct pen *pen, int width, char *(*spell)(char *, double), double value)
{
	char text[SPELL_ROOM + 1];

	*spell(text, value) = '\0';
	put(pen, -width, text);
}

static char *spell_count(char *out, double count)
{
	return count < 1e7 ? spell_unsigned(out, llround(count))
			   : stpcpy(spell_unsigned(out, llround(count / 1e6)), "M");
}

static char *spell_rate(char *out, double bytes_a_second)
{
	return stpcpy(spell_bytes(out, bytes_a_second * 8) - 1, "bit/s");
}

static void start_row(struct pen *pen, attr_t attributes)
{
	pen->y++;
	pen->x = 1;
	attrset(attributes);
	if (attributes & A_REVERSE)
		mvhline(pen->y, 0, ' ' | attributes, COLS);
}

static attr_t colour_of(size_t class_number)
{
	return COLOR_PAIR(1 + class_number % COLOURS);
}

static void put_bar(struct pen *pen, int width, double share)
{
	int eighths = ceil(share * width * EIGHTHS);

	for (int i = 0; i < width && eighths > 0; i++, eighths -= EIGHTHS)
		mvaddstr(pen->y, pen->x + i, pen->glyphs->part[MIN(eighths, EIGHTHS)]);
	pen->x += width + 1;
}

static float peak_of(const struct board_class *class, int looks)
{
	float peak = 0;

	for (int i = 0; i < looks; i++)
		peak = MAX(peak, class->history[i]);
	return peak;
}

/* Each class has its own scale, so that a small one shows its shape too. */
static void put_history(struct pen *pen, const struct board_class *class)
{
	const int width = MIN(COLS - pen->x - 1, BOARD_HISTORY);
	const float peak = peak_of(class, width);

	for (int i = 0; peak > 0 && i < width; i++)
		mvaddstr(pen->y, pen->x + width - 1 - i,
			 pen->glyphs->level[(int)ceilf(class->history[i] / peak * (EIGHTHS - 1))]);
}

static int by_rate(const void *left, const void *right, void *context)
{
	const struct board *board = context;
	size_t one = *(const size_t *)left;
	size_t other = *(const size_t *)right;
	double gap = board->class[other].byte_rate - board->class[one].byte_rate;

	return gap ? (gap > 0) - (gap < 0)
		   : strcmp(board->classes.name[one], board->classes.name[other]);
}

static void draw_class(struct pen *pen, size_t number, int bar_width)
{
	const struct board_class *class = &pen->board->class[number];

	start_row(pen, colour_of(number) | A_BOLD);
	put(pen, pen->class_width, pen->board->classes.name[number]);
	attrset(A_NORMAL);
	put_spelled(pen, COUNT_WIDTH, spell_count, class->open_flows);
	put_spelled(pen, COUNT_WIDTH, spell_count, class->packet_rate);
	put_spelled(pen, RATE_WIDTH, spell_rate, class->byte_rate);
	attrset(colour_of(number));
	put_bar(pen, bar_width,
		class->byte_rate ? class->byte_rate / pen->board->total.byte_rate : 0);
	put_history(pen, class);
}

static void draw_classes(struct pen *pen, size_t most)
{
	const struct board *board = pen->board;
	size_t *order = mem_alloc(board->classes.count, sizeof(*order));
	size_t count = 0;
	int bar_width;

	for (size_t i = 0; i < board->classes.count; i++)
		if (board->class[i].open_flows || peak_of(&board->class[i], QUIET_LOOKS))
			order[count++] = i;
	qsort_r(order, count, sizeof(*order), by_rate, (void *)board);

	start_row(pen, A_REVERSE);
	put(pen, pen->class_width, "CLASS");
	put(pen, -COUNT_WIDTH, "FLOWS");
	put(pen, -COUNT_WIDTH, "PKT/S");
	put(pen, -RATE_WIDTH, "RATE");
	bar_width = MAX(0, COLS - pen->x) / 3;
	put(pen, bar_width, "SHARE");
	put(pen, COLS, "HISTORY");
	for (size_t i = 0; i < count && i < most; i++)
		draw_class(pen, order[i], bar_width);
	free(order);
}

/* Which of a flow's columns fit. */
struct flow_layout {
	int end_width;
	bool wide; /* packets, duration and confidence */
};

static struct flow_layout lay_out_flows(const struct pen *pen, const struct ranking *ranking,
					const struct screen *screen)
{
	const int narrow = 1 + pen->class_width + 1 + 4 + RATE_WIDTH + 1 + COUNT_WIDTH + 1;
	const int extra = 2 * (COUNT_WIDTH + 1) + 5;
	struct flow_layout layout = { IPV4_END_WIDTH };
	char text[RANKING_END_BYTES];

	for (size_t i = 0; i < screen->page_rows && screen->first_row + i < ranking->count; i++)
		for (int end = 0; end < 2; end++)
			layout.end_width =
				MAX(layout.end_width,
				    (int)strlen(ranking_spell_end(
					    text, ranking->flow[screen->first_row + i], end)));
	layout.wide = narrow + extra + 2 * (layout.end_width + 1) <= COLS;
	layout.end_width = MIN(layout.end_width, MAX(COUNT_WIDTH, (COLS - narrow) / 2 - 1));
	return layout;
}

/* An end that is too long loses its start, since the host and the port tell flows apart. */
static void put_end(struct pen *pen, int width, const struct board_flow *flow, bool destination)
{
	char text[RANKING_END_BYTES];
	int excess = (int)strlen(ranking_spell_end(text, flow, destination)) - width;

	if (excess > 0)
		text[excess] = '<';
	put(pen, width, text + MAX(excess, 0));
}

static void draw_flow(struct pen *pen, struct flow_layout layout, const struct board_flow *flow)
{
	char confidence[SPELL_ROOM] = "";

	start_row(pen, colour_of(flow->class_number));
	put(pen, pen->class_width, pen->board->classes.name[flow->class_number]);
	attrset(flow->ended ? A_DIM : A_NORMAL);
	if (flow->confidence > 0)
		snprintf(confidence, sizeof(confidence), "%.0f%%", 100 * flow->confidence);
	if (layout.wide)
		put(pen, -4, confidence);
	put(pen, 3, ranking_protocol(flow));
	put_end(pen, layout.end_width, flow, false);
	put_end(pen, layout.end_width, flow, true);
	put_spelled(pen, RATE_WIDTH, spell_rate, flow->byte_rate);
	put_spelled(pen, COUNT_WIDTH, spell_bytes, flow->bytes);
	if (layout.wide) {
		put_spelled(pen, COUNT_WIDTH, spell_count, flow->packets);
		put_spelled(pen, COUNT_WIDTH, spell_duration, flow->duration_us);
	}
}

static void draw_flows(struct pen *pen, struct screen *screen, const struct ranking *ranking)
{
	struct flow_layout layout;

	screen->page_rows = MAX(LINES - pen->y - 3, 1);
	screen->first_row =
		MIN(screen->first_row, ranking->count - MIN(ranking->count, screen->page_rows));
	layout = lay_out_flows(pen, ranking, screen);
	start_row(pen, A_REVERSE);
	put(pen, pen->class_width, "CLASS");
	if (layout.wide)
		put(pen, -4, "CONF");
	put(pen, 3, "");
	put(pen, layout.end_width, "SOURCE");
	put(pen, layout.end_width, "DESTINATION");
	put(pen, -RATE_WIDTH, "RATE");
	put(pen, -COUNT_WIDTH, "BYTES");
	if (layout.wide) {
		put(pen, -COUNT_WIDTH, "PACKETS");
		put(pen, -COUNT_WIDTH, "DURATION");
	}
	for (size_t i = 0; i < screen->page_rows && screen->first_row + i < ranking->count; i++)
		draw_flow(pen, layout, ranking->flow[screen->first_row + i]);
}

static void put_line(struct pen *pen, attr_t attributes, char *text)
{
	start_row(pen, attributes);
	put(pen, COLS, text);
	free(text);
}

static void draw_title(struct pen *pen, const struct screen *screen)
{
	const struct board_class *total = &pen->board->total;
	char rate[SPELL_ROOM + 8];

	*spell_rate(rate, total->byte_rate) = '\0';
	put_line(pen, A_BOLD,
		 mem_printf("flowbpf %s   %s   %.0f packets/s   %" PRIu64 " open flows%s",
			    screen->title, rate, total->packet_rate, total->open_flows,
			    screen->paused ? "   PAUSED" : ""));
	put_line(pen, A_BOLD, mem_string(screen->trouble ?: ""));
}

static void draw_keys(struct pen *pen, const struct screen *screen, const struct ranking *ranking)
{
	const char *order = ranking_order_names[ranking->order];
	char *filter = *ranking->filter
			       ? mem_printf(" '%s', %zu flows", ranking->filter, ranking->matching)
			       : mem_string("");

	pen->y = LINES - 2;
	if (screen->typing)
		put_line(
			pen, A_REVERSE,
			mem_printf(
				"filter: %s_   (class, address or :port; !word excludes; Esc clears)",
				ranking->filter));
	else
		put_line(
			pen, A_REVERSE,
			mem_printf(
				"q quit  s sort: %s  r reverse%s  p pause  arrows scroll  / filter%s",
				order, ranking->reversed ? "d" : "", filter));
	free(filter);
}

void screen_draw(struct screen *screen, const struct board *board, const struct ranking *ranking)
{
	struct pen pen = { -1, 0, board,
			   strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? &blocks : &ascii,
			   CLASS_WIDTH_MIN };

	for (size_t i = 0; i < board->classes.count; i++)
		pen.class_width =
			MAX(pen.class_width, (int)strnlen(board->classes.name[i], CLASS_WIDTH_MAX));
	erase();
	draw_title(&pen, screen);
	draw_classes(&pen, MAX(LINES - 6, 0) / 2);
	pen.y++;
	draw_flows(&pen, screen, ranking);
	draw_keys(&pen, screen, ranking);
	refresh();
}
