#include "top/board.h"

#include <string.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/mem.h"
#include "meter.h"

#define NO_CLASS "-"

static void start_class(struct board_class *class)
{
	memmove(class->history + 1, class->history, sizeof(class->history) - sizeof(float));
	class->history[0] = 0;
	class->open_flows = 0;
	class->packet_rate = 0;
	class->byte_rate = 0;
}

/* The slot that holds the flow, or the empty one where it belongs. */
static uint32_t *slot_of(const struct board *board, const struct board_flow *flow)
{
	for (size_t at = hash_key(&board->secret, &flow->key);; at++) {
		uint32_t *slot = &board->slot[at & board->slot_mask];
		const struct board_flow *held = *slot ? &board->previous.flow[*slot - 1] : NULL;

		if (!held ||
		    (held->start_us == flow->start_us && hash_keys_equal(&held->key, &flow->key)))
			return slot;
	}
}

void board_begin(struct board *board, uint64_t now_us)
{
	struct board_look spare = board->previous;

	board->previous = board->latest;
	board->latest = (struct board_look){ spare.flow, 0, spare.capacity, now_us };

	if (getrandom(&board->secret, sizeof(board->secret), GRND_INSECURE) < 0)
		board->secret = hash_secret(now_us);
	for (board->slot_mask = 1; board->slot_mask < 2 * board->previous.count;)
		board->slot_mask = 2 * board->slot_mask + 1;
	free(board->slot);
	board->slot = mem_alloc(board->slot_mask + 1, sizeof(*board->slot));
	for (size_t i = 0; i < board->previous.count; i++)
		*slot_of(board, &board->previous.flow[i]) = i + 1;

	start_class(&board->total);
	for (size_t i = 0; i < board->classes.count; i++)
		start_class(&board->class[i]);
}

static uint32_t class_number(struct board *board, const char *name)
{
	size_t known = board->classes.count;
	size_t number = names_add(&board->classes, name ?: NO_CLASS);

	if (number == known) {
		board->class = mem_resize(board->class, known + 1, sizeof(*board->class));
		board->class[number] = (struct board_class){ 0 };
	}
	return number;
}

static void add_to_class(struct board_class *class, const struct board_flow *flow,
			 double packet_rate)
{
	class->open_flows += !flow->ended;
	class->packet_rate += packet_rate;
	class->byte_rate += flow->byte_rate;
	class->history[0] = class->byte_rate;
}

static void append(struct board *board, const struct board_flow *flow, double packet_rate)
{
	add_to_class(&board->class[flow->class_number], flow, packet_rate);
	add_to_class(&board->total, flow, packet_rate);
	mem_reserve(board->latest.flow, board->latest.capacity, board->latest.count + 1);
	board->latest.flow[board->latest.count++] = *flow;
}

/* The flow as the previous look saw it. If that look missed it, there is no telling its rate. */
static const struct board_flow *earlier(const struct board *board, const struct board_flow *flow)
{
	static const struct board_flow unborn;
	uint32_t slot = *slot_of(board, flow);

	if (slot)
		return &board->previous.flow[slot - 1];
	return board->previous.at_us && flow->start_us >= board->previous.at_us ? &unborn : flow;
}

void board_add(struct board *board, const struct record *record, struct record_answer answer)
{
	const double seconds =
		(double)(board->latest.at_us - board->previous.at_us) / US_PER_SECOND;
	const struct flow_side *side = record->flow.side;
	struct board_flow flow = {
		.key = record->key,
		.start_us = record->flow.start_us,
		.duration_us = flow_last_us(&record->flow) - record->flow.start_us,
		.packets = side[0].packets + side[1].packets,
		.bytes = side[0].bytes + side[1].bytes,
		.confidence = answer.confidence,
		.class_number = class_number(board, answer.name),
		.forward = record->flow.forward,
		.ended = record->flow.end != FLOW_OPEN,
	};
	const struct board_flow *was = earlier(board, &flow);
	double packet_rate = 0;

	if (flow.packets > was->packets && flow.bytes > was->bytes && seconds > 0) {
		packet_rate = (flow.packets - was->packets) / seconds;
		flow.byte_rate = (flow.bytes - was->bytes) / seconds;
	}
	append(board, &flow, packet_rate);
}

bool board_add_if_idle(struct board *board, const struct record *record)
{
	struct board_flow flow = { record->key, record->flow.start_us };
	const struct flow_side *side = record->flow.side;

	flow = *earlier(board, &flow);
	if (!flow.packets || flow.packets != side[0].packets + side[1].packets)
		return false;
	flow.byte_rate = 0;
	flow.ended = record->flow.end != FLOW_OPEN;
	append(board, &flow, 0);
	return true;
}

void board_free(struct board *board)
{
	free(board->latest.flow);
	free(board->previous.flow);
	free(board->slot);
	free(board->class);
	names_free(&board->classes);
}
