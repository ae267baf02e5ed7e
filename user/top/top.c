#include "top/top.h"

#include <curses.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "top/keys.h"
#include "top/survey.h"

/* Rates need two looks, so the second comes soon. */
#define FIRST_INTERVAL_US 250000
/* With a very large table it rests this many times as long as it looked. */
#define REST_FACTOR 2
#define LONGEST_WAIT_MS 1000

struct top {
	struct survey *survey;
	struct board board;
	struct ranking ranking;
	struct screen screen;
	uint64_t due_us;
};

static int look(struct top *top, uint64_t interval_us)
{
	uint64_t start_us = clock_us(CLOCK_MONOTONIC);
	int result = survey_look(top->survey, &top->board);
	uint64_t spent_us = clock_us(CLOCK_MONOTONIC) - start_us;

	top->due_us = start_us + MAX(interval_us, (1 + REST_FACTOR) * spent_us);
	top->screen.title = survey_title(top->survey);
	top->screen.trouble = result ? err_text() : NULL;
	return result;
}

static bool terminal_is_gone(void)
{
	struct pollfd input = { STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

/* Takes every waiting key, or waits for the next look. Returns false if the user quits. */
static bool take_keys(struct top *top)
{
	int64_t wait_ms = ((int64_t)top->due_us - (int64_t)clock_us(CLOCK_MONOTONIC)) / 1000 + 1;

	timeout(top->screen.paused ? LONGEST_WAIT_MS : MIN(MAX(wait_ms, 0), LONGEST_WAIT_MS));
	for (int key; (key = getch()) != ERR; timeout(0))
		if (!keys_apply(key, &top->screen, &top->ranking))
			return false;
	return !terminal_is_gone();
}

static void show(struct top *top, uint64_t interval_us)
{
	do {
		/* A failure stays on the screen until the table is back, as after a restart. */
		if (!top->screen.paused && clock_us(CLOCK_MONOTONIC) >= top->due_us)
			look(top, interval_us);
		ranking_update(&top->ranking, &top->board);
		screen_draw(&top->screen, &top->board, &top->ranking);
	} while (take_keys(top));
}

int top_run(const struct top_settings *settings)
{
	struct top *top = mem_alloc(1, sizeof(*top));
	int result;

	top->survey = survey_new(settings->interface);
	top->ranking.order = settings->order;
	snprintf(top->ranking.filter, sizeof(top->ranking.filter), "%s", settings->filter ?: "");
	result = look(top, MIN(settings->interval_us, FIRST_INTERVAL_US))
			 ?: screen_open(&top->screen);
	if (!result) {
		show(top, settings->interval_us);
		screen_close(&top->screen);
	}
	board_free(&top->board);
	survey_free(top->survey);
	free(top);
	return result;
}
