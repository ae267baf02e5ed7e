/*
 * Attaches programs to one interface, finds them again and removes them. They are attached
 * without links, so they stay when the daemon dies, and each is replaced in one step.
 */
#pragma once

#include "live/interface.h"

enum hook_place {
	HOOK_XDP,
	HOOK_INGRESS,
	HOOK_EGRESS,
	HOOK_PLACES,
};

struct hook {
	bool attached;
	int program_fd;
	uint32_t priority; /* of a clsact filter; 0 for XDP and TCX */
};

/* All zeroes but for the interface is one with nothing attached. */
struct hooks {
	struct interface interface;
	struct hook hook[HOOK_PLACES];
	bool made_qdisc;
};

/* Fills in what any flowbpf has attached, and returns whether there is anything. */
int hooks_find(struct hooks *hooks);
/* A program of some attached hook, or -1. */
int hooks_program(const struct hooks *hooks);

/* Forgets the hooks that someone else has removed, and returns their number. */
size_t hooks_forget_lost(struct hooks *hooks);

/* Attaches a program, or replaces ours. It never displaces anyone else's. */
int hooks_set(struct hooks *hooks, enum hook_place place, int program_fd);
/* Does nothing for a hook that is not attached, or an interface that is gone. */
int hooks_unset(struct hooks *hooks, enum hook_place place);
/* Unsets every hook, and removes a qdisc that we made and that no one else has used. */
int hooks_remove(struct hooks *hooks);
/* Lets go of the hooks and leaves them attached. */
void hooks_release(struct hooks *hooks);
