/* The contents of the datapath's maps, other than flows and policies. */
#pragma once

#include "meter.h"
#include "policy.h"

/* Change it with any structure in a map: a table of another layout is never adopted or read. */
#define MAPS_LAYOUT 0x666c6f7700000002ULL

_Static_assert(sizeof(struct flow) == 336 && sizeof(struct policy) == 34824,
	       "a structure in a map has changed: raise MAPS_LAYOUT");

#define MAPS_MAX_PORTS 32 /* of one tap */
#define MAPS_CLASS_NAME_SIZE 256

/* An interface that feeds the table, and what detaching must undo on it. */
struct maps_port {
	__u32 ifindex;
	bool made_qdisc;
	bool made_promiscuous;
	__u16 unused;
};

/* The one entry of flowbpf_state. User space writes it; programs only read it. */
struct maps_state {
	__u64 layout;
	struct meter_rules rules;
	/* Its low bit picks the tree and the policy in force, so one store switches both. */
	__u32 generation;
	bool decap;
	bool tap;
	__u16 port_count;
	__u32 wake_bytes; /* a backlog of events that is worth waking the daemon for */
	__u32 ring_bytes;
	__u64 replay_us; /* the clock, for programs that were loaded to replay a capture */
	struct maps_port port[MAPS_MAX_PORTS];
};

/* The one entry of flowbpf_counts, on each CPU. */
struct maps_counts {
	__u64 packets[PACKET_FATES]; /* but for the metered ones, which flowbpf_tally has */
	__u64 created;		     /* entries in the table */
	__u64 deleted;
	__u64 evicted;
	__u64 deferred; /* events that found no room, which a scan of the table makes up for */
};

/* An entry of flowbpf_tally, on each CPU. */
struct maps_tally {
	__u64 packets;
	__u64 bytes;
	__u64 flows;
};

#define MAPS_TALLIES (POLICY_MAX_CLASSES * POLICY_OUTCOMES)

INLINE __u32 maps_tally_index(struct flow_verdict verdict)
{
	return verdict.class_id * POLICY_OUTCOMES + verdict.outcome;
}

/* Events in flowbpf_events are told apart by their size. A bare key announces a new entry. */
struct maps_record {
	struct flow_key key;
	struct flow flow;
};

/* What the reaper found. */
enum maps_finding {
	MAPS_GONE,
	MAPS_SETTLED,
	MAPS_EXPENDABLE, /* unanswered, or already ended: the first to go when room is short */
};

struct maps_check {
	struct flow_key key;
	__u64 due_us;  /* out: when to check again */
	__u64 finding; /* out */
};

enum maps_reaping {
	MAPS_REAP_DUE,
	MAPS_REAP_EXPENDABLE,
	MAPS_REAP_ALL,
};

#define MAPS_BATCH 256 /* softirqs wait while a batch runs: about 0.1 ms */

/* The one entry of flowbpf_batch: the reaper's arguments and results. */
struct maps_batch {
	__u64 now_us;
	__u64 active_us; /* the period of interim records, or 0 for none */
	__u32 reaping;	 /* enum maps_reaping */
	__u32 count;
	__u64 pending; /* the daemon sets it, and the reaper clears it when it is done */
	struct maps_check check[MAPS_BATCH];
};
