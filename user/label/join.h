/* Label files, joined to flows by 5-tuple in either direction, and by time where one is reused. */
#pragma once

#include "meter/record.h"

struct join;

/* Reads our CSV, ndpiReader's CSV or Zeek's conn.log. `column` holds the label; NULL finds it. */
struct join *join_read(const char *const *paths, size_t count, const char *column);
void join_free(struct join *join);

enum join_result {
	JOIN_SETTLED,
	JOIN_DISPUTED, /* rows disagree, and no time tells them apart */
};

/* Sets `label` to a name that the join owns, or to NULL. */
enum join_result join_find(const struct join *join, const struct record *record,
			   const char **label);
