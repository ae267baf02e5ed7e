/* Loads the BPF programs, with compiled trees spliced in, over new maps or existing ones. */
#pragma once

#include "compile/compile.h"
#include "live/store.h"

/* Entries are allocated as flows arrive, so a large limit costs only its buckets, 16 bytes each. */
#define DATAPATH_DEFAULT_MAX_FLOWS (1U << 20)
#define DATAPATH_MAX_FLOWS (1U << 26)

enum datapath_program {
	DATAPATH_XDP,
	DATAPATH_INGRESS,
	DATAPATH_EGRESS,
	DATAPATH_MARK,
	DATAPATH_REAP,
	DATAPATH_PROGRAMS,
};

#define DATAPATH_ALL ((1U << DATAPATH_PROGRAMS) - 1)

struct datapath_request {
	unsigned int programs; /* a bit for each enum datapath_program */
	bool bare_ip;
	bool replay_clock;
	struct compile_slot slot[2]; /* by the low bit of the generation */
};

struct datapath {
	int fd[DATAPATH_PROGRAMS]; /* -1 for those not asked for */
};

/* New maps, with default rules and no policy. */
struct store *datapath_create_store(uint32_t max_flows);

/* On failure there is nothing to close. */
int datapath_load(struct datapath *datapath, const struct store *store,
		  const struct datapath_request *request);
void datapath_close(struct datapath *datapath);

/* Shows libbpf's and the verifier's messages, which are otherwise muted. */
void datapath_be_verbose(void);
