/* The interfaces that feed one table: which hooks each gets, and undoing all of it. */
#pragma once

#include "live/datapath.h"
#include "live/hooks.h"

enum wiring_mode {
	WIRING_AUTO, /* native XDP where the driver takes it, and otherwise TC */
	WIRING_XDP,
	WIRING_TC,
};

/* By enum wiring_mode, ended by NULL. */
extern const char *const wiring_mode_names[];

struct wiring {
	struct hooks hooks[MAPS_MAX_PORTS];
	size_t count;
	enum wiring_mode mode;
	bool tap; /* promiscuous, and ingress only */
	bool bare_ip;
	size_t lost_hooks; /* removed by someone else, since the latest wiring_attach() */
};

int wiring_add(struct wiring *wiring, const char *name);

/*
 * Finds what a flowbpf has left on the interfaces, and returns whether there is anything. It then
 * sets `*store` to that table, and takes on all of its interfaces; for a table of another layout it
 * fails, but wiring_remove() still works.
 */
int wiring_find(struct wiring *wiring, struct store **store);

/* The programs that wiring_attach() may need. With `marks`, the policy sets marks. */
unsigned int wiring_programs(const struct wiring *wiring, bool marks);
/* Attaches the programs or swaps them in, and notes in the store what will need undoing. */
int wiring_attach(struct wiring *wiring, struct store *store, const struct datapath *datapath);
/* Takes off the program that sets marks, once the policy in force has none. */
void wiring_unmark(struct wiring *wiring);

/* Follows changes of name, and notices lost hooks. False once every interface is gone. */
bool wiring_refresh(struct wiring *wiring);
/* `store` may be NULL. On return no program is still running. */
int wiring_remove(struct wiring *wiring, struct store *store);
/* Lets go of the interfaces and leaves them attached. */
void wiring_release(struct wiring *wiring);

/* "xdp" or "tc": how received packets are metered. */
const char *wiring_ingress_name(const struct hooks *hooks);
