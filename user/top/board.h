/* What `top` shows: the rates of flows and classes, from one look at the flows to the next. */
#pragma once

#include "base/names.h"
#include "meter/hash.h"
#include "meter/record.h"

/* Looks to remember: more than a wide terminal has columns. */
#define BOARD_HISTORY 256

struct board_flow {
	struct flow_key key;
	uint64_t start_us;
	uint64_t duration_us;
	uint64_t packets;
	uint64_t bytes;
	float byte_rate; /* a second */
	float confidence;
	uint32_t class_number;
	uint8_t forward;
	bool ended;
};

struct board_class {
	uint64_t open_flows;
	double packet_rate;
	double byte_rate;
	float history[BOARD_HISTORY]; /* of byte_rate, the latest first */
};

struct board_look {
	struct board_flow *flow; /* those that are open, or linger after their end */
	size_t count;
	size_t capacity;
	uint64_t at_us;
};

/* All zeroes is an empty board. */
struct board {
	struct board_look latest;
	struct board_look previous;
	uint32_t *slot; /* a hash table of `previous`: a position plus 1, or 0 */
	size_t slot_mask;
	struct hash_secret secret;
	struct names classes;
	struct board_class *class; /* for each of `classes` */
	struct board_class total;
};

/* Starts a look. `now_us` is on the flows' clock. The first look gives no rates. */
void board_begin(struct board *board, uint64_t now_us);
void board_add(struct board *board, const struct record *record, struct record_answer answer);
/* Adds a flow with its previous class if it has had no packet since, and says whether it did. */
bool board_add_if_idle(struct board *board, const struct record *record);
void board_free(struct board *board);
