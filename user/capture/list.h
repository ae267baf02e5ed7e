/* The capture files that paths stand for. All zeroes is the empty list. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct capture_file {
	char *path;	/* owned; "-" is standard input */
	uint64_t bytes; /* 0 for a pipe */
};

struct capture_list {
	struct capture_file *file;
	size_t count;
	size_t capacity;
};

/*
 * Appends a file, "-", or the captures at any depth in a folder, in the order of their names.
 * Fails if the path does not exist, or is a folder with no capture.
 */
int capture_list_add(struct capture_list *list, const char *path);
void capture_list_free(struct capture_list *list);
