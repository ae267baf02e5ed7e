/* The maps of one datapath, seen from user space. They outlive any process. */
#pragma once

#include "base/names.h"
#include "maps.h"
#include "meter/record.h"

enum store_map {
	STORE_STATE,
	STORE_FLOWS,
	STORE_EVENTS,
	STORE_FRAGS,
	STORE_POLICY,
	STORE_CLASSES,
	STORE_COUNTS,
	STORE_TALLY,
	STORE_BATCH,
	STORE_TIMER,
	STORE_MAPS,
};

extern const char *const store_map_names[STORE_MAPS];

struct store {
	int fd[STORE_MAPS];
	struct maps_state *state; /* the kernel's own memory */
	uint32_t id;		  /* of the state map, and so of the datapath */
	uint32_t max_flows;
	struct names classes; /* by class id, as of store_read_classes(); id 0 is "" */
};

/* Each keeps descriptors of its own. NULL if the maps have another layout. */
struct store *store_open(const int fds[STORE_MAPS]);
struct store *store_of_program(int program_fd);
void store_close(struct store *store); /* accepts NULL */

void store_read_classes(struct store *store);
/* The id of a class, which is given one if it is new. Only the daemon may call it. */
int store_class_id(struct store *store, const char *name);

int store_read_policy(const struct store *store, struct policy *policy);
/* Writes the idle slot and then switches to it, which switches trees as well. */
int store_switch_policy(struct store *store, const struct policy *policy);

/* The entries that are kept free for new flows, by ending unanswered ones early. */
uint32_t store_headroom(uint32_t max_flows);

/* Each adds up all the CPUs. */
int store_read_counts(const struct store *store, struct maps_counts *counts);
int store_read_tally(const struct store *store, struct flow_verdict verdict,
		     struct maps_tally *tally);

/* The time on the datapath's clock, and what to add to it for Unix time. */
uint64_t store_now_us(const struct store *store);
int64_t store_epoch_us(const struct store *store);

/* Every entry, read without its lock: one that is changing may be a packet out of step. */
int store_scan(const struct store *store, record_handler handle, void *context);
