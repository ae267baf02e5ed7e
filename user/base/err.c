#include "base/err.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>

#include "base/progress.h"
#include "base/text.h"

/* Room for two paths and a sentence. */
#define LINE_MAX_BYTES 10000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char recorded[LINE_MAX_BYTES];
static bool misuse;
static bool to_syslog;

void err_record(enum err_kind kind, const char *format, ...)
{
	char line[LINE_MAX_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);

	pthread_mutex_lock(&lock);
	if (kind == ERR_CONTEXT) {
		size_t used = strlen(line);

		snprintf(line + used, sizeof(line) - used, ": %.*s", LINE_MAX_BYTES / 2, recorded);
	} else {
		misuse = kind == ERR_MISUSE;
	}
	memcpy(recorded, line, strlen(line) + 1);
	pthread_mutex_unlock(&lock);
}

const char *err_text(void)
{
	return recorded;
}

bool err_is_misuse(void)
{
	return misuse;
}

void err_note(const char *format, ...)
{
	char line[LINE_MAX_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	progress_clear();
	fprintf(stderr, "flowbpf: %s\n", text_make_printable(line));
	if (to_syslog)
		syslog(LOG_DAEMON | LOG_NOTICE, "%s", line);
}

void err_use_syslog(void)
{
	to_syslog = true;
}
