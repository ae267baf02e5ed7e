#include "live/station.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "live/orders.h"

static int take_records(void *context, const struct record *records, size_t count)
{
	struct station *station = context;
	struct record_answer answers[HARVEST_BATCH];
	struct sink_batch batch = { station->name, station->wiring.hooks[0].interface.index,
				    records, answers, count };

	judge_run(station->regime.judge, station->store, records, count, answers);
	for (struct sink *sink = station->setup->sinks; sink; sink = sink->next)
		if (sink->write(sink, &batch))
			return -1;
	summary_add_records(&station->finished, records, answers, count);
	return 0;
}

bool station_refresh(struct station *station)
{
	bool exists = wiring_refresh(&station->wiring);
	char *end = station->name;

	for (size_t i = 0; i < station->wiring.count; i++)
		end = stpcpy(stpcpy(end, i ? "+" : ""), station->wiring.hooks[i].interface.name);
	return exists;
}

struct station *station_new(const struct station_setup *setup, const char *const *interfaces,
			    size_t count)
{
	struct station *station = mem_alloc(1, sizeof(*station));

	station->setup = setup;
	station->regime.model_fd = -1;
	station->wiring.mode = setup->mode;
	station->wiring.tap = setup->tap;
	for (size_t i = 0; i < count; i++) {
		if (wiring_add(&station->wiring, interfaces[i])) {
			station_free(station);
			return NULL;
		}
	}
	station_refresh(station);
	return station;
}

static void regime_free(struct regime *regime)
{
	json_decref(regime->orders);
	file_close(&regime->model_fd);
	judge_close(regime->judge);
	free(regime->class_id);
}

/* All that can be checked without the kernel. */
static int regime_check(struct regime *regime)
{
	struct compile_slot slots[2] = { 0 };
	struct code code;
	int result;

	regime->judge = judge_open(regime->model_fd,
				   json_string_value(json_object_get(regime->orders, "model")));
	if (!regime->judge ||
	    orders_make_policy(regime->orders, regime->judge->model, NULL, &regime->judge->policy))
		return -1;
	slots[0].model = regime->judge->model;
	result = compile_models(slots, &code);
	code_free(&code);
	return result;
}

static int regime_number_classes(struct regime *regime, struct store *store)
{
	const struct model *model = regime->judge->model;

	regime->class_id = mem_alloc(model->classes.count, sizeof(*regime->class_id));
	for (size_t i = 0; model->stage_count && i < model->classes.count; i++) {
		int id = store_class_id(store, model->classes.name[i]);

		if (id < 0)
			return -1;
		regime->class_id[i] = id;
	}
	return orders_make_policy(regime->orders, model, regime->class_id, &regime->judge->policy);
}

static void set_metering(struct station *station, const struct regime *regime)
{
	struct model_metering metering = orders_metering(regime->orders, regime->judge->model);
	struct maps_state *state = station->store->state;

	if (metering.timeout_us < state->rules.timeout_us && state->port_count)
		harvest_reschedule(station->harvest);
	state->rules.timeout_us = metering.timeout_us;
	state->rules.split = !metering.keep_offload;
	state->decap = metering.decap;
}

/*
 * Hooks are replaced one by one, so the new programs hold the old tree as well as the new. They act
 * exactly as the old programs did until one store to the generation switches all of them.
 * Afterwards `next` holds the regime that went out.
 */
static int take_over(struct station *station, struct regime *next)
{
	const struct policy *policy = &next->judge->policy;
	struct datapath_request request = { .bare_ip = station->wiring.bare_ip };
	uint32_t slot = station->store->state->generation & 1;
	struct regime old = station->regime;
	struct datapath datapath;
	int result;

	if (regime_number_classes(next, station->store))
		return -1;
	request.programs = wiring_programs(&station->wiring, orders_policy_marks(policy));
	request.slot[!slot] = (struct compile_slot){ next->judge->model, next->class_id };
	request.slot[slot] = old.judge ? (struct compile_slot){ old.judge->model, old.class_id }
				       : request.slot[!slot];
	if (datapath_load(&datapath, station->store, &request))
		return -1;
	/* New maps get their policy before any packet can meet them. */
	if (!station->store->state->port_count) {
		set_metering(station, next);
		result = store_switch_policy(station->store, policy);
	} else {
		result = old.judge && harvest_run(station->harvest) < 0 ? -1 : 0;
	}
	result = result ?: wiring_attach(&station->wiring, station->store, &datapath);
	datapath_close(&datapath);
	if (result || store_switch_policy(station->store, policy))
		return -1;
	set_metering(station, next);
	if (!orders_policy_marks(policy))
		wiring_unmark(&station->wiring);
	station->regime = *next;
	*next = old;
	return 0;
}

static int open_harvest(struct station *station)
{
	station->harvest =
		harvest_open(station->store, station->setup->active_us, take_records, station);
	return station->harvest ? 0 : -1;
}

static int open_store(struct station *station)
{
	const struct station_setup *setup = station->setup;
	int found = wiring_find(&station->wiring, &station->store);

	station_refresh(station);
	station->adopted = found;
	if (!found)
		station->store =
			datapath_create_store(setup->max_flows ?: DATAPATH_DEFAULT_MAX_FLOWS);
	if (found <= 0)
		return station->store && !found ? 0 : -1;
	if (station->store->state->tap != setup->tap)
		return err_set(
			"%s was left attached %s --tap; attach it that way, or detach it first",
			station->name, setup->tap ? "without" : "with");
	err_note("%s: adopting the table that an earlier flowbpf left", station->name);
	if (setup->max_flows && setup->max_flows != station->store->max_flows)
		err_note("%s: it keeps its limit of %u flows; detach to change that", station->name,
			 station->store->max_flows);
	return 0;
}

int station_start(struct station *station)
{
	struct regime next = { json_incref(station->setup->orders),
			       fcntl(station->setup->model_fd, F_DUPFD_CLOEXEC, 0) };
	int result = orders_check_tap(next.orders, station->wiring.tap) || regime_check(&next) ||
		     open_store(station) || open_harvest(station) || take_over(station, &next);

	if (result && station->store && !station->adopted)
		wiring_remove(&station->wiring, station->store);
	regime_free(&next);
	return -result;
}

int station_reload(struct station *station, json_t *changes, int model_fd)
{
	struct regime next = {
		json_copy(station->regime.orders),
		fcntl(model_fd < 0 ? station->regime.model_fd : model_fd, F_DUPFD_CLOEXEC, 0),
	};
	int result;

	station_refresh(station);
	json_object_update(next.orders, changes);
	result = orders_check_tap(next.orders, station->wiring.tap) || regime_check(&next) ||
		 take_over(station, &next);
	station->reloads += !result;
	regime_free(&next);
	return -result;
}

int station_stop(struct station *station)
{
	static const struct policy none;
	int result = wiring_remove(&station->wiring, station->store);

	result |= harvest_finish(station->harvest);
	/* An interface that has moved to another namespace has taken our XDP program with it. */
	return result | store_switch_policy(station->store, &none);
}

int station_clear(struct station *station)
{
	int found = wiring_find(&station->wiring, &station->store);

	if (!found)
		return err_set("%s: flowbpf is not attached", station->name);
	if (found < 0 && (station->store || hooks_program(station->wiring.hooks) < 0))
		return -1;
	if (found < 0) {
		err_note("%s: removing another version's table, whose flows cannot be read",
			 station->name);
		return wiring_remove(&station->wiring, NULL);
	}
	station_refresh(station);
	station->regime.judge = judge_open(-1, NULL);
	if (store_read_policy(station->store, &station->regime.judge->policy) ||
	    open_harvest(station))
		return -1;
	return station_stop(station);
}

void station_free(struct station *station)
{
	if (!station)
		return;
	harvest_close(station->harvest);
	wiring_release(&station->wiring);
	store_close(station->store);
	regime_free(&station->regime);
	summary_free(&station->finished);
	free(station);
}
