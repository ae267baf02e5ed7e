/* Turns captured frames into batches of parsed packets, and keeps the capture's clock. */
#pragma once

#include "base/relay.h"
#include "capture/link.h"
#include "meter/batch.h"
#include "meter/fragments.h"
#include "meter/offline.h"

struct intake {
	const struct offline_settings *settings;
	struct relay *relay;
	struct packet_batch *batch;
	bool stopped; /* the relay has failed, or the filter has */
	bool bad_filter;

	uint32_t capture;
	const struct link *link; /* of the latest frame */
	struct filter *filter;
	struct fragments fragments;
	struct hash_secret secret;

	uint64_t time_us;		 /* of the latest frame */
	uint64_t earliest_us, latest_us; /* of the frames since the clock last moved */
	uint32_t window;		 /* how many those are */

	uint64_t frames;
	uint64_t outcome[FATE_COUNT]; /* of the packets that were not sent on */
	uint32_t unknown_link_type;   /* the latest */
};

void intake_init(struct intake *intake, const struct offline_settings *settings,
		 struct relay *packets);
void intake_free(struct intake *intake);

/* Takes up to `count` frames, and returns as the last capture_next() did. */
int intake_read(struct intake *intake, struct capture *capture, uint32_t count);

/* Each sends the packets so far. A `now_us` of 0 leaves the clock alone. */
void intake_flush(struct intake *intake);
void intake_idle(struct intake *intake, uint64_t now_us);
void intake_end(struct intake *intake);
