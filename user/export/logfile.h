/*
 * Where a daemon's rows go: appended to a file, a named pipe or standard output, in whole lines,
 * from a thread of their own. Give logfile_write() to rows_open_writer().
 */
#pragma once

#include "export/outbox.h"

struct logfile;

/* A `path` of NULL or "-" is standard output. A new file is not world-readable. */
struct logfile *logfile_open(const char *path);

/* A sheet_writer that never fails. */
int logfile_write(void *logfile, const char *data, size_t size, size_t rows);
/* A sheet_writer for the header alone, before any other use. Fails if the file has another. */
int logfile_match(void *logfile, const char *header, size_t size, size_t rows);
/* Fails once nothing reads standard output any more. */
int logfile_check(const struct logfile *log);
/* Opens the path anew, as after logrotate. A fresh file gets the header again. */
void logfile_reopen(struct logfile *log);
struct outbox *logfile_outbox(struct logfile *log);

/* As outbox_close(). Takes NULL. */
int logfile_close(struct logfile *log);
