#include "live/service.h"

#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "live/control.h"
#include "live/status.h"
#include "output/anonymize.h"

static json_t *finished_classes(const struct summary *summary)
{
	json_t *classes = json_array();

	for (size_t i = 0; i < summary->classes.count; i++)
		json_array_append_new(
			classes, json_pack("{s:s, s:I, s:I}", "class", summary->classes.name[i],
					   "flows", (json_int_t)summary->line[i].flows, "bytes",
					   (json_int_t)summary->line[i].bytes));
	return classes;
}

static void count_sink(const struct sink *sink, json_t *counters)
{
	struct outbox_counts counts = outbox_counts(sink->outbox);
	const struct {
		const char *name;
		uint64_t value;
	} rows[] = { { "delivered", counts.delivered },
		     { "waiting", counts.waiting },
		     { "dropped", counts.dropped } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		char *name = mem_printf("%s_%s", sink->name, rows[i].name);

		json_object_set_new(counters, name, json_integer(rows[i].value));
		free(name);
	}
}

/* What only the daemon knows. The maps tell the rest: see live/status.h. */
static json_t *make_report(const struct station *station)
{
	const struct regime *regime = &station->regime;
	json_t *counters = json_object();

	for (const struct sink *sink = station->setup->sinks; sink; sink = sink->next)
		count_sink(sink, counters);
	return json_pack(
		"{s:s, s:s, s:i, s:O, s:s, s:b, s:I, s:I, s:I, s:o, s:o}", "interface",
		station->name, "mode", wiring_ingress_name(station->wiring.hooks), "pid", getpid(),
		"orders", regime->orders, "learner", regime->judge->model->learner->name,
		"kernel_model", regime->judge->model->stage_count > 0, "reloads",
		(json_int_t)station->reloads, "lost_hooks", (json_int_t)station->wiring.lost_hooks,
		"lag_us", (json_int_t)harvest_lag_us(station->harvest), "output", counters,
		"finished", finished_classes(&station->finished));
}

json_t *service_status(const struct station *station)
{
	struct remote self = { .store = station->store,
			       .report = make_report(station),
			       .has_daemon = true };
	json_t *status = status_read(&self);

	json_decref(self.report);
	return status;
}

static void send_report(const struct station *station, int connection)
{
	struct control_message reply = { make_report(station), .fd_count = STORE_MAPS + 1 };

	/* Whoever may ask also gets the table itself, with its real addresses. */
	if (anonymize_is_on())
		json_object_set_new(reply.body, "pseudonym_key", json_string(anonymize_key()));
	memcpy(reply.fd, station->store->fd, sizeof(station->store->fd));
	reply.fd[STORE_MAPS] = station->regime.model_fd;
	control_send(connection, &reply);
	json_decref(reply.body);
}

static int reload(struct station *station, const struct control_message *request)
{
	if (station_reload(station, json_object_get(request->body, "changes"),
			   request->fd_count ? request->fd[0] : -1))
		return err_prefix("%s keeps its model and policy", station->name);
	return 0;
}

bool service_answer(struct station *station, int connection)
{
	struct control_message request;
	int result = control_receive(connection, &request);
	const char *command = json_string_value(json_object_get(request.body, "command")) ?: "";
	bool detach = !result && strcmp(command, "detach") == 0;

	if (!result && strcmp(command, "reload") == 0)
		result = reload(station, &request);
	else if (!result && !detach && strcmp(command, "report") != 0)
		result = err_set("the daemon knows no command '%s'", command);
	if (result)
		control_send_error(connection);
	else if (!detach)
		send_report(station, connection);
	control_release(&request);
	return detach;
}

void service_confirm(int connection, int result)
{
	struct control_message reply = { json_object() };

	if (result)
		control_send_error(connection);
	else
		control_send(connection, &reply);
	json_decref(reply.body);
}
