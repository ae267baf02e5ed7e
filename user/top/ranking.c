#include "top/ranking.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include "output/anonymize.h"

const char *const ranking_order_names[] = { "rate", "bytes", "packets", "duration", "class", NULL };

struct contest {
	const struct ranking *ranking;
	const struct board *board;
};

const char *ranking_protocol(const struct board_flow *flow)
{
	return flow->key.protocol == IPPROTO_TCP ? "tcp" : "udp";
}

char *ranking_spell_end(char out[RANKING_END_BYTES], const struct board_flow *flow,
			bool destination)
{
	const bool brackets = flow->key.ip_version == 6;
	const int side = flow->forward ^ destination;
	char *at = stpcpy(out, brackets ? "[" : "");
	union flow_address address = flow->key.address[side];

	anonymize_address(address.bytes, flow->key.ip_version);
	at = spell_address(at, address.bytes, flow->key.ip_version);
	*spell_unsigned(stpcpy(at, brackets ? "]:" : ":"), flow->key.port[side]) = '\0';
	return out;
}

static bool matches(const char *filter, const struct board *board, const struct board_flow *flow)
{
	char source[RANKING_END_BYTES];
	char destination[RANKING_END_BYTES];
	const char *fields[] = { board->classes.name[flow->class_number], ranking_protocol(flow),
				 ranking_spell_end(source, flow, false),
				 ranking_spell_end(destination, flow, true), NULL };
	char words[sizeof(((struct ranking *)NULL)->filter)];
	char *rest = memcpy(words, filter, sizeof(words));

	for (const char *word; (word = strsep(&rest, " "));) {
		const bool unwanted = *word == '!';
		const char *const *field = fields;

		while (*field && !strcasestr(*field, word + unwanted))
			field++;
		if (word[unwanted] && unwanted == (*field != NULL))
			return false;
	}
	return true;
}

#define DESCENDING(one, other) (((one) < (other)) - ((one) > (other)))

static int compare(const void *left, const void *right, void *context)
{
	const struct board_flow *one = *(const struct board_flow *const *)left;
	const struct board_flow *other = *(const struct board_flow *const *)right;
	const struct contest *contest = context;
	char *const *class_name = contest->board->classes.name;
	int order = 0;

	switch (contest->ranking->order) {
	case RANKING_BYTES:
		order = DESCENDING(one->bytes, other->bytes);
		break;
	case RANKING_PACKETS:
		order = DESCENDING(one->packets, other->packets);
		break;
	case RANKING_DURATION:
		order = DESCENDING(one->duration_us, other->duration_us);
		break;
	case RANKING_CLASS:
		order = strcmp(class_name[one->class_number], class_name[other->class_number]);
		break;
	default:
		break;
	}
	/* The last key keeps idle flows from swapping places between looks. */
	order = order ?: DESCENDING(one->byte_rate, other->byte_rate);
	order = order ?: DESCENDING(one->bytes, other->bytes);
	order = order ?: DESCENDING(one->start_us, other->start_us);
	return contest->ranking->reversed ? -order : order;
}

static void keep_best(struct ranking *ranking, struct contest *contest)
{
	qsort_r(ranking->flow, ranking->count, sizeof(*ranking->flow), compare, contest);
	if (ranking->count > RANKING_ROWS)
		ranking->count = RANKING_ROWS;
}

void ranking_update(struct ranking *ranking, const struct board *board)
{
	struct contest contest = { ranking, board };
	const struct board_flow *worst = NULL;

	ranking->count = 0;
	ranking->matching = 0;
	for (size_t i = 0; i < board->latest.count; i++) {
		const struct board_flow *flow = &board->latest.flow[i];

		if ((flow->ended && !flow->byte_rate) ||
		    (*ranking->filter && !matches(ranking->filter, board, flow)))
			continue;
		ranking->matching++;
		if (worst && compare(&flow, &worst, &contest) >= 0)
			continue;
		ranking->flow[ranking->count++] = flow;
		if (ranking->count == 2 * RANKING_ROWS) {
			keep_best(ranking, &contest);
			worst = ranking->flow[RANKING_ROWS - 1];
		}
	}
	keep_best(ranking, &contest);
}
