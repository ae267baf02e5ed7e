/* The table of flow features: names, sets and values. Every value is a whole number. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/names.h"
#include "flow.h"

/* The quantity behind a feature. The tree compiler emits code for each. */
enum feature_kind {
	FEATURE_PROTOCOL,
	FEATURE_DURATION,
	FEATURE_PACKETS,
	FEATURE_BYTES,
	FEATURE_LEN_MIN,
	FEATURE_LEN_MEAN,
	FEATURE_LEN_MAX,
	FEATURE_LEN_STD,
	FEATURE_GAP_MIN,
	FEATURE_GAP_MEAN,
	FEATURE_GAP_MAX,
	FEATURE_GAP_STD,
	FEATURE_LEAST_SIZE, /* up to here from FEATURE_PACKETS, `index` is a direction */
	FEATURE_LAST_SIZE,
	FEATURE_SIZE,
	FEATURE_BURST,
	FEATURE_BURST_RATIO, /* a burst as a percentage of the first */
	FEATURE_MIN_SIZE,    /* the smaller FEATURE_LEAST_SIZE of the sides that have one */
	FEATURE_SHORT_SEGMENTS,
	FEATURE_WORD_SHARE, /* percent of the early segments that are whole 32-bit words */
	FEATURE_HANDSHAKE,
	FEATURE_TEARDOWN,
	FEATURE_PORT, /* in no set: only for those who name it */
};

enum feature_set {
	FEATURE_PAPER = 1,
	FEATURE_EARLY = 2,
	FEATURE_PORTABLE = 4, /* what describes the application and not the path: docs/builtin.md */
	FEATURE_FINE = 8,     /* what helps only a model of many and varied flows */
};

#define FEATURE_LIMIT 64
/* For help and messages. */
#define FEATURE_SET_NAMES "paper, early, portable, fine, all"

struct feature {
	const char *name;
	const char *netmate_name; /* or NULL */
	enum feature_kind kind;
	uint8_t index; /* the direction (1 is backward), or which size or burst */
	uint8_t sets;  /* of enum feature_set */
};

extern const struct feature features[];
extern const size_t feature_count;

/* By our name or NetMate's, in any case. NULL if there is none; records no error. */
const struct feature *feature_find(const char *name);

/*
 * Adds the names in a comma-separated list of features and sets. A name that is no flow feature is
 * added as it is, since it may be a table's column.
 */
int feature_expand(const char *list, struct names *names);

int64_t feature_value(const struct feature *feature, const struct flow *flow);
