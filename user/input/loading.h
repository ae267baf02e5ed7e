/* A load in progress, shared by the files of this folder. */
#pragma once

#include "input/input.h"
#include "label/class_map.h"

struct loading {
	const struct input *input;
	const struct input_request *request;
	struct input_data *loaded;
	struct class_map *map;
	/* Rows that were left out. */
	size_t incomplete;
	size_t unlabelled;
	size_t dropped;
};

#define LOADING_DROPPED (-2)

/* Sets `number` to the label's class: -1 if `label` is NULL, or LOADING_DROPPED by the map. */
int loading_class(struct loading *loading, const char *label, int32_t *number);
/* Whether a row of this class stays, counting it if not. Makes LOADING_DROPPED -1. */
bool loading_keeps(struct loading *loading, int32_t *number);
/* Says how many rows were kept and left out. Fails, with `advice`, if none was kept. */
int loading_account(const struct loading *loading, size_t kept, const char *advice);

int captures_load(struct loading *loading);
/* Writes the rows to `fd` in place of loading them. */
int captures_export(struct loading *loading, enum sheet_format format, int fd);
int tables_load(struct loading *loading);

/* Where the path starts in [LABEL=]PATH. A file whose own name has a = is just a path. */
const char *files_path_of(const char *word);
