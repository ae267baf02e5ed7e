/* Whole files: read within a limit, and written so that readers see the old or the new. */
#pragma once

#include <stddef.h>

/* The contents, with a NUL after them, for the caller to free. NULL past `max_bytes`. */
char *file_read(const char *path, size_t max_bytes, size_t *size);
/* The same for an open file, from its start. */
char *file_read_all(int fd, size_t max_bytes, size_t *size);

/* A descriptor of a new file in memory that holds `data`, or -1. */
int file_in_memory(const void *data, size_t size);

/*
 * Replaces `path` atomically, through a symbolic link and keeping its mode. "-" is standard
 * output; a device or a pipe is written in place.
 */
int file_replace(const char *path, const void *data, size_t size);

/* Closes `*fd` unless it is -1, and makes it -1. */
void file_close(int *fd);

/* Writes every byte. On failure errno is set and no error is recorded. */
int file_write_all(int fd, const void *data, size_t size);
