/* Gives flows their true classes: by port, by folder, from label files or from nDPI. */
#pragma once

#include <stddef.h>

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
	const char *column; /* of label files; NULL for the usual one */
};
