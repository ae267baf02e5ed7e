#include "export/exposition.h"

#include <stdbool.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"

struct family {
	const char *name; /* after flowbpf_; that of a counter ends in _total */
	const char *help;
	void (*print)(const struct family *family, const json_t *status, FILE *out);
	const char *part; /* the member of a status that holds it, or NULL for the status itself */
	const char *key;
};

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static void print_escaped(const char *value, FILE *out)
{
	for (; *value; value++) {
		if (strchr("\"\\\n", *value))
			fputc('\\', out);
		fputc(*value == '\n' ? 'n' : *value, out);
	}
}

/* `labels` is names and values in turn, ended by NULL. */
static void print_series(const struct family *family, const char *const *labels, FILE *out)
{
	fprintf(out, "flowbpf_%s", family->name);
	for (const char *const *label = labels; *label; label += 2) {
		fprintf(out, "%c%s=\"", label == labels ? '{' : ',', label[0]);
		print_escaped(label[1], out);
		fputc('"', out);
	}
	fputs("} ", out);
}

static void print_sample(const struct family *family, const char *const *labels,
			 const json_t *value, FILE *out)
{
	print_series(family, labels, out);
	if (ends_with(family->name, "_seconds"))
		fprintf(out, "%.6f\n", json_number_value(value) / US_PER_SECOND);
	else
		fprintf(out, "%" JSON_INTEGER_FORMAT "\n",
			json_is_true(value) + json_integer_value(value));
}

#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define INTERFACE_OF(status) "interface", text_of(status, "interface")

static void print_number(const struct family *family, const json_t *status, FILE *out)
{
	const json_t *part = family->part ? json_object_get(status, family->part) : status;

	print_sample(family, LABELS(INTERFACE_OF(status)), json_object_get(part, family->key), out);
}

/* A sample for each member of an object, whose name is the value of the label `key`. */
static void print_members(const struct family *family, const json_t *status, FILE *out)
{
	json_t *members = json_object_get(status, family->part);
	const json_t *value;
	const char *name;

	json_object_foreach(members, name, value)
		print_sample(family, LABELS(INTERFACE_OF(status), family->key, name), value, out);
}

static void print_classes(const struct family *family, const json_t *status, FILE *out)
{
	const json_t *rows = json_object_get(status, family->part);

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		const char *action = text_of(row, "action");

		print_sample(family,
			     LABELS(INTERFACE_OF(status), "class", text_of(row, "class"),
				    *action ? "action" : NULL, action),
			     json_object_get(row, family->key), out);
	}
}

/* The counters are named SINK_KEY. */
static void print_sinks(const struct family *family, const json_t *status, FILE *out)
{
	json_t *counters = json_object_get(status, family->part);
	const json_t *value;
	const char *name;

	json_object_foreach(counters, name, value)
	{
		char *sink;

		if (!ends_with(name, family->key))
			continue;
		sink = mem_printf("%.*s", (int)(strlen(name) - strlen(family->key)), name);
		print_sample(family, LABELS("output", sink), value, out);
		free(sink);
	}
}

static void print_info(const struct family *family, const json_t *status, FILE *out)
{
	print_sample(family,
		     LABELS(INTERFACE_OF(status), "version", FLOWBPF_VERSION, "mode",
			    text_of(status, "mode"), "model",
			    basename(text_of(json_object_get(status, "orders"), "model")),
			    "learner", text_of(status, "learner")),
		     json_true(), out);
}

static const struct family families[] = {
	{ "info", "The version, the ingress hook and the model in use.", print_info },
	{ "dry_run", "1 if actions are only counted.", print_number, NULL, "dry_run" },
	{ "reloads_total", "Changes of model or policy.", print_number, NULL, "reloads" },
	{ "packets_total", "Packets by what became of them; missed means that the table was full.",
	  print_members, "packets", "fate" },
	{ "bytes_total", "IP bytes metered.", print_number, NULL, "bytes" },
	{ "verdict_packets_total", "Packets by the kernel's class and action.", print_classes,
	  "classes", "packets" },
	{ "verdict_bytes_total", "IP bytes by the kernel's class and action.", print_classes,
	  "classes", "bytes" },
	{ "verdict_flows_total", "Flows by the kernel's class and action.", print_classes,
	  "classes", "flows" },
	{ "withheld_flows_total", "Flows that were spared their class's action.", print_members,
	  "withheld", "reason" },
	{ "finished_flows_total", "Flows that have ended, by their final class.", print_classes,
	  "finished", "flows" },
	{ "finished_bytes_total", "IP bytes of flows that have ended, by their final class.",
	  print_classes, "finished", "bytes" },
	{ "table_flows", "Entries in the flow table.", print_number, "table", "flows" },
	{ "table_max_flows", "The size of the flow table.", print_number, "table", "max_flows" },
	{ "table_created_total", "Entries made in the flow table.", print_number, "table",
	  "created" },
	{ "table_evicted_total", "Unanswered flows that were ended early to make room.",
	  print_number, "table", "evicted" },
	{ "table_deferred_total",
	  "Events that found the ring full, and were made up for by a scan.", print_number, "table",
	  "deferred" },
	{ "lost_hooks", "Hooks that something else has removed, until a reload restores them.",
	  print_number, NULL, "lost_hooks" },
	{ "harvest_lag_seconds", "The time since the harvester last had nothing to do.",
	  print_number, NULL, "lag_us" },
	{ "output_delivered_total", "Records that an output has delivered.", print_sinks, "output",
	  "_delivered" },
	{ "output_waiting", "Records in an output's queue.", print_sinks, "output", "_waiting" },
	{ "output_dropped_total", "Records that an output has lost.", print_sinks, "output",
	  "_dropped" },
};

void exposition_print(const json_t *statuses, FILE *out)
{
	for (const struct family *family = families; family < families + ARRAY_SIZE(families);
	     family++) {
		fprintf(out, "# HELP flowbpf_%s %s\n# TYPE flowbpf_%s %s\n", family->name,
			family->help, family->name,
			ends_with(family->name, "_total") ? "counter" : "gauge");
		/* The tables of a daemon share its outputs. */
		for (size_t i = 0;
		     i < json_array_size(statuses) && !(i && family->print == print_sinks); i++)
			family->print(family, json_array_get(statuses, i), out);
	}
}
