/* Meters captures, and writes each flow as a row and, if asked, to an IPFIX collector. */
#pragma once

#include "export/ipfix.h"
#include "meter/offline.h"
#include "output/rows.h"

/* Gives the optional cells of rows. With IPFIX it also sees interim records, which get no row. */
struct listing_annotator {
	void (*prepare)(void *context, const struct record *records, size_t count);
	/* For the record at `index` of that batch. What `notes` points to lasts until the next
	 * call. */
	void (*annotate)(void *context, const struct record *record, size_t index,
			 struct rows_notes *notes);
	void *context;
};

struct listing {
	const struct capture_list *captures;
	struct offline_settings meter;
	struct rows_layout layout;
	int fd;
	struct ipfix_settings ipfix;
	struct listing_annotator annotator; /* optional */
};

/* Ends by accounting for the packets on standard error. */
int listing_write(const struct listing *listing);
