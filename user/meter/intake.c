#include "meter/intake.h"

#include <sys/param.h>
#include <sys/random.h>

#include "base/clock.h"
#include "capture/filter.h"
#include "capture/wifi.h"
#include "parse.h"

/*
 * The clock is the earliest time in this many frames. So frames that are dated far ahead, or files
 * that were merged out of order, time no flow out.
 */
#define CLOCK_WINDOW 16384
#define MAX_WRAPPERS 4

_Static_assert(LINK_LAYER_ENCRYPTED == LAYER_DONE + FATE_ENCRYPTED,
	       "parse_fate() maps one to the other");

static void open_window(struct intake *intake)
{
	intake->earliest_us = UINT64_MAX;
	intake->latest_us = 0;
	intake->window = 0;
}

void intake_init(struct intake *intake, const struct offline_settings *settings,
		 struct relay *packets)
{
	uint64_t seed;

	if (getrandom(&seed, sizeof(seed), GRND_NONBLOCK) != sizeof(seed))
		seed = clock_us(CLOCK_REALTIME);
	*intake = (struct intake){
		.settings = settings,
		.relay = packets,
		.batch = relay_batch(packets),
		.link = link_find(LINK_ETHERNET),
		.filter = settings->filter ? filter_new(settings->filter) : NULL,
		.secret = hash_secret(seed),
	};
	open_window(intake);
}

void intake_free(struct intake *intake)
{
	filter_free(intake->filter);
	fragments_clear(&intake->fragments);
}

static void send_batch(struct intake *intake, enum batch_event event, bool idle)
{
	struct packet_batch *batch = intake->batch;

	/* Done while parsing, these wide loads would wait for the narrow stores of the key. */
	for (struct batch_packet *item = batch->item; item < batch->item + batch->count; item++) {
		packet_orient(&item->packet);
		item->hash = hash_key(&intake->secret, &item->packet.key);
	}
	batch->capture = intake->capture;
	batch->event = event;
	batch->idle = idle;
	batch->earliest_us = intake->earliest_us;
	batch->latest_us = intake->latest_us;
	if (event != BATCH_MORE)
		open_window(intake);
	intake->stopped = intake->stopped || relay_send(intake->relay);
	intake->batch = relay_batch(intake->relay);
	intake->batch->count = 0;
}

void intake_flush(struct intake *intake)
{
	send_batch(intake, BATCH_MORE, false);
}

void intake_idle(struct intake *intake, uint64_t now_us)
{
	if (now_us)
		intake->earliest_us = intake->latest_us = now_us;
	send_batch(intake, now_us ? BATCH_CLOCK : BATCH_MORE, true);
}

void intake_end(struct intake *intake)
{
	intake->latest_us = intake->time_us;
	send_batch(intake, BATCH_END, false);
	fragments_clear(&intake->fragments);
}

static inline void take_packet(struct intake *intake, const struct capture_frame *frame,
			       const struct link_start *start)
{
	struct batch_packet *item = &intake->batch->item[intake->batch->count];
	struct frame bytes = { frame->data, frame->data + frame->captured };
	struct packet *packet = &item->packet;
	enum packet_fate fate;

	packet_start(packet, start->layer, start->offset, frame->length, start->point,
		     intake->settings->decap);
	fate = parse_packet(packet, &bytes);
	if (unlikely(packet->fragmented))
		fate = fragments_resolve(&intake->fragments, packet, fate, frame->time_us);
	if (unlikely(fate != PACKET_METERED)) {
		intake->outcome[fate]++;
		return;
	}
	item->time_us = frame->time_us;
	if (++intake->batch->count == BATCH_PACKETS)
		intake_flush(intake);
}

/* Sets intake->link to the type of the innermost frame, or returns why there is none. */
static int unwrap(struct intake *intake, struct capture_frame *frame)
{
	for (int depth = 0; depth < MAX_WRAPPERS; depth++) {
		const struct link *link = link_find(frame->link_type);

		if (!link) {
			intake->unknown_link_type = frame->link_type;
			return FATE_LINK_TYPE;
		}
		if (!link->unwrap) {
			intake->link = link;
			return PACKET_METERED;
		}
		if (!link->unwrap(frame))
			return PACKET_TRUNCATED;
	}
	return PACKET_MALFORMED;
}

static int apply_filter(struct intake *intake, const struct capture_frame *frame)
{
	int match = filter_match(intake->filter, frame);

	if (match < 0)
		intake->stopped = intake->bad_filter = true;
	return match > 0 ? PACKET_METERED : FATE_FILTERED;
}

static inline void take_frame(struct intake *intake, struct capture_frame *frame)
{
	int fate = frame->link_type == intake->link->type ? PACKET_METERED : unwrap(intake, frame);
	struct link_start start;

	if (intake->filter && fate == PACKET_METERED)
		fate = apply_filter(intake, frame);
	if (unlikely(fate != PACKET_METERED)) {
		intake->outcome[fate]++;
		return;
	}
	start = link_start(intake->link, frame);
	for (;; start.layer = wifi_next(frame, &start)) {
		take_packet(intake, frame, &start);
		if (likely(!start.next))
			return;
	}
}

int intake_read(struct intake *intake, struct capture *capture, uint32_t count)
{
	struct capture_frame frame;
	int result = 1;

	while (count-- && !intake->stopped && (result = capture_next(capture, &frame)) > 0) {
		intake->frames++;
		intake->time_us = frame.time_us;
		intake->earliest_us = MIN(intake->earliest_us, frame.time_us);
		intake->latest_us = MAX(intake->latest_us, frame.time_us);
		take_frame(intake, &frame);
		if (++intake->window == CLOCK_WINDOW)
			send_batch(intake, BATCH_CLOCK, false);
	}
	return result;
}
