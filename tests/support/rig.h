/* The real programs in the real kernel, attached nowhere and fed through BPF_PROG_TEST_RUN. */
#pragma once

#include <jansson.h>

#include "live/datapath.h"
#include "live/harvest.h"
#include "tests/support/frames.h"

/* All zeroes is the default table, on the clock of the packets that it is fed. */
struct rig_setup {
	uint32_t max_flows;
	uint64_t active_us;
	bool real_clock;
	const struct model *model; /* its classes get ids from 1 */
};

struct rig {
	struct rig_setup setup;
	struct store *store;
	struct datapath datapath;
	struct harvest *harvest;
	struct frames_flows flows; /* all that has been harvested */

	/* The latest packet as it came out, and its mark. */
	uint8_t frame[FRAMES_MAX_BYTES + 4096];
	uint32_t mark;
	uint32_t gso_size; /* for packets that are fed to TC */
};

/* Without root it skips the test aloud, and in CI fails it. */
void rig_require_root(void);

struct rig *rig_open(const struct rig_setup *setup);
void rig_close(struct rig *rig);
/* Puts orders in force, as live/orders.h has them, in JSON with ' for ". */
void rig_order(struct rig *rig, const char *orders);

/* Each returns the program's verdict. */
int rig_feed(struct rig *rig, enum datapath_program program, const uint8_t *frame, size_t size,
	     uint64_t time_us);
int rig_send(struct rig *rig, enum datapath_program program, const struct frames_spec *spec);

/* Harvests all that is due at a time, or with rig_finish() everything. */
void rig_harvest(struct rig *rig, uint64_t time_us);
void rig_finish(struct rig *rig);

struct maps_counts rig_counts(const struct rig *rig);
/* In all the harvested records but the interim ones. */
uint64_t rig_packets(const struct rig *rig);
