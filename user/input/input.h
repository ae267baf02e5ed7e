/* The INPUT of a command, captures or tables, loaded as a dataset. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "dataset/dataset.h"
#include "label/label.h"
#include "meter/offline.h"
#include "output/sheet.h"

/* The features of captures, and of the labelled export, when the user names none. */
#define INPUT_DEFAULT_FEATURES "portable"

/* What the user named. It owns nothing, so a copy with other files is a second INPUT. */
struct input {
	const char *const *captures; /* each is [LABEL=]PATH */
	size_t capture_count;
	const char *const *tables;
	size_t table_count;
	struct offline_settings meter; /* its stages are ignored */
	struct label_settings labels;
	const char *features; /* as feature_expand() takes them; NULL for the default */
	bool incomplete;      /* of captures: trains on incomplete flows too */
	char decimal_mark;    /* of tables: '.', ',', or 0 to tell it from the numbers */
};

/* What a command needs of it. All zeroes asks for the labelled rows, to train on. */
struct input_request {
	/* Exactly these, in place of input.features. One that is lacking is refused by name. */
	const struct names *features;
	/* These classes keep their numbers, and any others follow. */
	const struct names *classes;
	/* To classify: keeps incomplete flows, and rows without a label (as -1). */
	bool every_row;
	/* For captures: also loads each flow as it stood at these payload segments, ascending. */
	const uint32_t *stages;
	size_t stage_count;
	uint64_t timeout_us; /* for captures, in place of the meter's; or 0 */
	bool quiet;	     /* prints no notes on what was left out */
};

/* The flows that reached one stage, with the features, classes and groups of the finished ones. */
struct input_stage {
	struct dataset data;
	uint32_t *finished_row; /* for each row, the same flow in input_data.data; ascending */
};

/*
 * Rows are in input order, and classes in strcmp() order. A group is a capture, or a value of a
 * table's `capture` column, or else a table file.
 */
struct input_data {
	struct dataset data;
	struct input_stage *stage; /* in the order of the request */
	size_t stage_count;
};

/*
 * Unless `every_row` is set, fails if no row has a label. `loaded` needs no preparing, and is empty
 * after a failure.
 */
int input_load(const struct input *input, const struct input_request *request,
	       struct input_data *loaded);
void input_data_free(struct input_data *loaded);

/* Prints the rows of each class on standard error, and warns of those too small to learn. */
void input_note_classes(const struct dataset *data);

/* Whether the user asked for labels in any way. */
bool input_names_labels(const struct input *input);

/* Writes the rows that training on the captures would use, with `capture` and `label`. */
int input_export(const struct input *input, enum sheet_format format, int fd);

/* Appends the files that the captures stand for, for a command that needs no labels. */
int input_list_captures(const struct input *input, struct capture_list *captures);

/* False if any of it comes through a pipe or from standard input. */
bool input_can_reread(const struct input *input);
/* Refuses a path for a result that cannot be written, or that is one of the input's files. */
int input_check_output(const struct input *input, const char *path);
