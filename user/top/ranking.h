/* The flows of a board that match a filter, best first. */
#pragma once

#include "output/spell.h"
#include "top/board.h"

/* As far as anyone scrolls. */
#define RANKING_ROWS 1000
#define RANKING_END_BYTES (2 * SPELL_ROOM)

enum ranking_order {
	RANKING_RATE,
	RANKING_BYTES,
	RANKING_PACKETS,
	RANKING_DURATION,
	RANKING_CLASS,
	RANKING_ORDERS,
};

/* By enum ranking_order, ended by NULL. */
extern const char *const ranking_order_names[];

struct ranking {
	enum ranking_order order;
	bool reversed;
	/* Words that must each be in a flow's class, protocol or ends; with a ! they must not. */
	char filter[128];

	const struct board_flow *flow[2 * RANKING_ROWS]; /* valid until the board's next look */
	size_t count;					 /* up to RANKING_ROWS */
	size_t matching;
};

void ranking_update(struct ranking *ranking, const struct board *board);

const char *ranking_protocol(const struct board_flow *flow);
/* Writes ADDRESS:PORT of the source or the destination, and returns `out`. */
char *ranking_spell_end(char out[RANKING_END_BYTES], const struct board_flow *flow,
			bool destination);
