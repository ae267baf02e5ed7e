#include "base/progress.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define REDRAW_US 250000
#define WIPE_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t due_us;
static bool drawn;

static void draw(const char *what, uint64_t done, uint64_t total)
{
	char line[80];

	if (total)
		snprintf(line, sizeof(line), "%.56s: %.0f%%", what, 100.0 * done / total);
	else
		snprintf(line, sizeof(line), "%.56s: %" PRIu64, what, done);
	fprintf(stderr, WIPE_LINE "%s", text_make_printable(line));
	drawn = true;
}

void progress_show(const char *what, uint64_t done, uint64_t total)
{
	uint64_t now_us = clock_us(CLOCK_MONOTONIC_COARSE);

	if (pthread_mutex_trylock(&lock))
		return;
	if (now_us >= due_us) {
		if (due_us && isatty(STDERR_FILENO))
			draw(what, done, total);
		due_us = now_us + REDRAW_US;
	}
	pthread_mutex_unlock(&lock);
}

void progress_clear(void)
{
	pthread_mutex_lock(&lock);
	if (drawn)
		fputs(WIPE_LINE, stderr);
	drawn = false;
	pthread_mutex_unlock(&lock);
}
