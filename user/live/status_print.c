/* A status for people, and for programs. */
#include "live/status.h"

#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/text.h"
#include "meter/fate.h"
#include "output/spell.h"

#define LABEL "  %-10s"

static json_int_t number(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static bool flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static void print_word(const char *before, const char *word)
{
	char *copy = mem_string(word);

	printf("%s%s", before, text_make_printable(copy));
	free(copy);
}

static void print_words(const char *before, const json_t *words)
{
	for (size_t i = 0; i < json_array_size(words); i++)
		print_word(i ? " " : before, json_string_value(json_array_get(words, i)) ?: "");
}

static const char *spelt(char *(*spell)(char *, double), char *room, json_int_t value)
{
	*spell(room, (double)value) = '\0';
	return room;
}

static void print_policy(const json_t *status)
{
	const json_t *orders = json_object_get(status, "orders");
	double confidence = json_number_value(json_object_get(orders, "min_confidence"));

	printf(LABEL, "model");
	print_word("", text(orders, "model"));
	printf(" (%s, %s)\n" LABEL, text(status, "learner"),
	       flag(status, "kernel_model") ? "deciding in the kernel" : "in the daemon", "policy");
	if (!json_array_size(json_object_get(orders, "on"))) {
		puts("none: every packet passes unchanged");
		return;
	}
	print_words("", json_object_get(orders, "on"));
	print_words("; except ", json_object_get(orders, "except"));
	if (confidence > 0)
		printf("; at confidence %g or more", confidence);
	if (flag(orders, "act_midstream"))
		printf("; also on flows whose handshake was missed");
	puts(flag(status, "dry_run") ? "; a dry run, which changes no packet" : "");
}

/* A line of "COUNT name" for each member of an object. */
static void print_counters(const char *label, json_t *counters, const char *unit)
{
	const char *name, *before = "";
	json_t *value;

	if (!json_object_size(counters))
		return;
	printf(LABEL, label);
	json_object_foreach(counters, name, value)
	{
		printf("%s%lld %s", before, json_integer_value(value), name);
		before = ", ";
	}
	puts(unit);
}

static void print_head(const json_t *status)
{
	const json_t *table = json_object_get(status, "table");
	const json_t *packets = json_object_get(status, "packets");
	char room[SPELL_ROOM];

	print_word("", text(status, "interface"));
	printf(": %s%s\n" LABEL, strcmp(text(status, "mode"), "xdp") == 0 ? "XDP" : "TC ingress",
	       flag(status, "tap") ? ", as a tap" : " and TC egress", "daemon");
	if (flag(status, "daemon")) {
		printf("process %lld, %s behind\n", number(status, "pid"),
		       spelt(spell_duration, room, number(status, "lag_us")));
		if (number(status, "lost_hooks"))
			printf(LABEL
			       "%lld removed, so packets pass unmetered; 'flowbpf reload' restores them\n",
			       "hooks", number(status, "lost_hooks"));
		print_policy(status);
	} else {
		puts("no daemon is harvesting; the datapath runs on, and 'flowbpf attach' adopts it");
	}
	printf(LABEL "%lld flows of %lld, %lld evicted; timeout %s\n", "table",
	       number(table, "flows"), number(table, "max_flows"), number(table, "evicted"),
	       spelt(spell_duration, room, number(status, "timeout_us")));
	printf(LABEL "%lld metered (%s)", "packets", number(packets, fates[PACKET_METERED].name),
	       spelt(spell_bytes, room, number(status, "bytes")));
	for (int fate = PACKET_METERED + 1; fate < PACKET_FATES; fate++)
		if (number(packets, fates[fate].name) || fate == PACKET_MISSED)
			printf(", %lld %s", number(packets, fates[fate].name), fates[fate].name);
	putchar('\n');
	if (json_array_size(json_object_get(status, "classes")) > 1 || flag(status, "kernel_model"))
		print_counters("withheld", json_object_get(status, "withheld"), " flows");
	print_counters("output", json_object_get(status, "output"), "");
}

static int print_list(const char *title, const json_t *lines, const struct sheet_column *columns,
		      size_t count)
{
	struct sheet *sheet;

	if (!json_array_size(lines))
		return 0;
	printf("\n%s\n", title);
	fflush(stdout);
	sheet = sheet_open(STDOUT_FILENO, SHEET_TABLE, columns, count);
	for (size_t i = 0; i < json_array_size(lines); i++) {
		for (const struct sheet_column *column = columns; column < columns + count;
		     column++) {
			if (column->kind == SHEET_TEXT)
				sheet_text(sheet, text(json_array_get(lines, i), column->name));
			else
				sheet_signed(sheet, number(json_array_get(lines, i), column->name));
		}
	}
	return sheet_close(sheet);
}

static int print_for_people(const json_t *status)
{
	static const struct sheet_column verdicts[] = {
		{ "class", SHEET_TEXT },     { "action", SHEET_TEXT }, { "flows", SHEET_NUMBER },
		{ "packets", SHEET_NUMBER }, { "bytes", SHEET_BYTES },
	};
	static const struct sheet_column finished[] = {
		{ "class", SHEET_TEXT },
		{ "flows", SHEET_NUMBER },
		{ "bytes", SHEET_BYTES },
	};
	const json_t *classes = json_object_get(status, "classes");

	print_head(status);
	if ((flag(status, "kernel_model") || json_array_size(classes) > 1) &&
	    print_list("Traffic by the kernel's verdict:", classes, verdicts, ARRAY_SIZE(verdicts)))
		return -1;
	return print_list("Finished flows:", json_object_get(status, "finished"), finished,
			  ARRAY_SIZE(finished));
}

/* A row for each whole number in `object`; members of a list name their class and action. */
static void write_counters(struct sheet *sheet, const char *interface, const char *group,
			   json_t *object)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
	{
		for (size_t i = 0; i < json_array_size(value); i++)
			write_counters(sheet, interface, name, json_array_get(value, i));
		if (json_is_object(value))
			write_counters(sheet, interface, name, value);
		if (!json_is_integer(value) && !json_is_boolean(value))
			continue;
		sheet_text(sheet, interface);
		sheet_text(sheet, group);
		sheet_text(sheet, json_string_value(json_object_get(object, "class")));
		sheet_text(sheet, json_string_value(json_object_get(object, "action")));
		sheet_text(sheet, name);
		sheet_signed(sheet, json_integer_value(value) + json_is_true(value));
	}
}

static int print_as_rows(const json_t *statuses, enum sheet_format format)
{
	static const struct sheet_column columns[] = {
		{ "interface", SHEET_TEXT }, { "group", SHEET_TEXT },	{ "class", SHEET_TEXT },
		{ "action", SHEET_TEXT },    { "counter", SHEET_TEXT }, { "value", SHEET_NUMBER },
	};
	struct sheet *sheet = sheet_open(STDOUT_FILENO, format, columns, ARRAY_SIZE(columns));

	for (size_t i = 0; i < json_array_size(statuses); i++)
		write_counters(sheet, text(json_array_get(statuses, i), "interface"), NULL,
			       json_array_get(statuses, i));
	return sheet_close(sheet);
}

int status_print(const json_t *statuses, enum sheet_format format)
{
	if (format != SHEET_TABLE && format != SHEET_JSON)
		return print_as_rows(statuses, format);
	for (size_t i = 0; i < json_array_size(statuses); i++) {
		if (format == SHEET_JSON)
			json_dumpf(json_array_get(statuses, i), stdout, JSON_COMPACT);
		if (format == SHEET_JSON || i)
			putchar('\n');
		if (format == SHEET_TABLE && print_for_people(json_array_get(statuses, i)))
			return -1;
	}
	return 0;
}
