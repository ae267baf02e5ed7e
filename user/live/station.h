/* One table in service: its interfaces, its model and policy, and its harvester. */
#pragma once

#include "classify/summary.h"
#include "live/harvest.h"
#include "live/judge.h"
#include "live/sink.h"
#include "live/wiring.h"

struct station_setup {
	enum wiring_mode mode;
	bool tap;
	uint32_t max_flows; /* or 0 for the default */
	uint64_t active_us; /* the period of interim records, or 0 for none */
	json_t *orders;	    /* see live/orders.h */
	int model_fd;	    /* a model file in memory */
	struct sink *sinks;
	struct metrics *metrics; /* optional; the daemon takes it as it takes the sinks */
};

/* A model and its orders. */
struct regime {
	json_t *orders;
	int model_fd;
	struct judge *judge;
	uint16_t *class_id; /* of each of the model's classes, if the kernel runs it */
};

struct station {
	const struct station_setup *setup;
	struct wiring wiring;
	char name[MAPS_MAX_PORTS * IF_NAMESIZE]; /* of its ports, joined by '+' */
	struct store *store;
	bool adopted; /* the table was left by a daemon that died */
	struct harvest *harvest;

	struct regime regime;
	uint64_t reloads;
	struct summary finished; /* since this daemon began */
};

/* Looks the interfaces up, and changes nothing yet. `setup` must outlive the station. */
struct station *station_new(const struct station_setup *setup, const char *const *interfaces,
			    size_t count);
/* Adopts the table that is there, or makes one, and starts metering. On failure it undoes that. */
int station_start(struct station *station);

/*
 * Changes the orders that are in `changes`, and the model unless `model_fd` is -1, all at one
 * instant. On failure the old ones stay in force.
 */
int station_reload(struct station *station, json_t *changes, int model_fd);

/* Follows changes of name. False once every interface is gone. */
bool station_refresh(struct station *station);
/* Detaches, and writes out every flow. */
int station_stop(struct station *station);
/* As station_start() and station_stop() in one, for a table whose daemon has died. */
int station_clear(struct station *station);
/* Leaves attached whatever is. */
void station_free(struct station *station);
