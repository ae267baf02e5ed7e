/*
 * The one way to report an error: a failing function records one line that names the cause and
 * the way out, and returns -1 (or NULL). Callers pass the failure up, and `cli` prints the line.
 * Any thread may record; the latest line stands.
 */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

enum err_kind {
	ERR_FAILURE,
	ERR_MISUSE,  /* the command line is wrong: exit status 2 */
	ERR_CONTEXT, /* goes before the recorded line, and keeps its kind */
};

void err_record(enum err_kind kind, const char *format, ...) PRINTF_LIKE(2);

/* Each evaluates to -1, in a way that compilers and analysers can see. %m prints errno. */
#define err_set(...) (err_record(ERR_FAILURE, __VA_ARGS__), err_failed())
#define err_misuse(...) (err_record(ERR_MISUSE, __VA_ARGS__), err_failed())
#define err_prefix(...) (err_record(ERR_CONTEXT, __VA_ARGS__), err_failed())

static inline int err_failed(void)
{
	return -1;
}

const char *err_text(void);
bool err_is_misuse(void);

/* Prints "flowbpf: " and one line on standard error, with control characters made harmless. */
void err_note(const char *format, ...) PRINTF_LIKE(1);
/* From now on notes go to the system log as well: for a daemon that has left its terminal. */
void err_use_syslog(void);
