/* A metered interface as a command sees it: through its daemon, or else through its hooks. */
#pragma once

#include "live/control.h"
#include "live/hooks.h"
#include "live/judge.h"

struct remote {
	struct interface interface;
	struct store *store;
	/* What the daemon says of itself (live/service.c), or without one what the hooks show. */
	json_t *report;
	bool has_daemon;
	struct control_address address;
	int model_fd; /* -1 without a daemon */
};

/* Returns 0 if flowbpf is not attached there, and then there is nothing to close. */
int remote_open(struct remote *remote, const char *interface);
/* As remote_open(), but not being attached is a failure, and success is 0. */
int remote_open_attached(struct remote *remote, const char *interface);
void remote_close(struct remote *remote);

/* The process id of a daemon, other than this process, that serves the interface; or 0. */
pid_t remote_daemon(const struct interface *interface);

/* Calls `visit` for one interface, or with NULL for each table of this namespace, once. */
int remote_each(const char *interface, int (*visit)(void *context, struct remote *remote),
		void *context);

/* The model and the policy in force. Close it with judge_close(). */
struct judge *remote_judge(const struct remote *remote);

/* Each returns when the daemon has done it. `model_fd` may be -1. See station_reload(). */
int remote_reload(struct remote *remote, json_t *changes, int model_fd);
int remote_detach(struct remote *remote);
