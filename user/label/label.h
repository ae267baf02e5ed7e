/* Gives flows their true classes: by port, by folder, from label files or from nDPI. */
#pragma once

#include "capture/list.h"
#include "meter/record.h"

enum label_source {
	LABEL_UNSET, /* by port, unless there are label files */
	LABEL_PORT,
	LABEL_DIR,
	LABEL_CSV,
	LABEL_DPI,
};

struct label_settings {
	enum label_source source;
	const char *const *files; /* label files to join */
	size_t file_count;
	const char *const *ports; /* each is [tcp/|udp/]PORT[-PORT]=LABEL,... */
	size_t port_count;
	const char *const *class_maps; /* each is OLD=NEW,... or a file of such lines */
	size_t class_map_count;
	const char *column; /* of a table or a label file; NULL for the usual one */
};

struct labeller;

/*
 * `fixed` has for each capture the label of all its flows, or NULL. The arguments must outlive
 * the labeller. Unless the captures are a `stream`, it holds the labels of one at a time.
 */
struct labeller *labeller_new(const struct label_settings *settings,
			      const struct capture_list *captures, char *const *fixed, bool stream);
void labeller_free(struct labeller *labeller);

/* Sets `label` to the flow's, which lasts until the next call, or to NULL. */
int labeller_find(struct labeller *labeller, const struct record *record, const char **label);

/* Says on standard error which label files were absent, and which contradict themselves. */
void labeller_print_notes(const struct labeller *labeller);
/* Why flows may have got no label, and the way out. */
const char *labeller_advice(const struct labeller *labeller);
