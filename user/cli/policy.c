#include "cli/policy.h"

#include <string.h>

#include "base/mem.h"
#include "classify/builtin.h"
#include "cli/common.h"
#include "live/match.h"
#include "live/orders.h"

#define NONE "none"

static json_t *given;

/* A row's target is the key that it sets. */
static int set(const char *key, json_t *value)
{
	given = given ?: json_object();
	return json_object_set_new(given, key, value);
}

static int append(const char *key, const char *word)
{
	if (!json_object_get(given, key))
		set(key, json_array());
	if (strcmp(word, NONE) != 0 &&
	    json_array_append_new(json_object_get(given, key), json_string(word)))
		return err_misuse("'%s' is not UTF-8", word);
	return 0;
}

static int parse_action(const char *text, void *key)
{
	return strcmp(text, NONE) != 0 && orders_check_action(text) ? -1 : append(key, text);
}

static int parse_exceptions(const char *text, void *key)
{
	char *list = mem_string(text), *rest = list;
	int result = 0;

	for (const char *word; !result && (word = strsep(&rest, ","));) {
		word += strspn(word, " ");
		if (strcmp(word, NONE) != 0)
			result = match_parse(word, &(struct policy_exception){ 0 });
		result = result ?: append(key, word);
	}
	free(list);
	return result;
}

static int parse_confidence(const char *text, void *key)
{
	double value;

	return option_fraction(text, &value) ?: set(key, json_real(value));
}

static int turn_on(const char *text, void *key)
{
	return set(key, json_true());
}

static int turn_off(const char *text, void *key)
{
	return set(key, json_false());
}

const struct option_row policy_options[] = {
	{ "on", "CLASS=ACTION",
	  "act on a class in the kernel; repeatable. ACTION is pass, drop,\n"
	  "dscp:EF (a name or a number) or mark:VALUE[/MASK]",
	  parse_action, "on" },
	{ "except", "NET|PORT,...",
	  "never act on these, at either end: 10.0.0.0/8, 22, 8000-8100,\n"
	  "10.0.0.1:22; repeatable",
	  parse_exceptions, "except" },
	{ "min-confidence", "P", "act only on verdicts at least this sure, 0 to 1 (default 0)",
	  parse_confidence, "min_confidence" },
	{ "dry-run", NULL, "count what the actions would do, and change no packet", turn_on,
	  "dry_run" },
	{ "enforce", NULL, "carry the actions out (the default; ends a dry run)", turn_off,
	  "dry_run" },
	{ "act-midstream", NULL, "also act on TCP flows whose handshake was missed", turn_on,
	  "act_midstream" },
	{ "spare-midstream", NULL, "leave those flows alone (the default)", turn_off,
	  "act_midstream" },
	{ NULL },
};

json_t *policy_orders(void)
{
	json_t *orders;

	if (common.meter.timeout_us)
		set("timeout_us", json_integer(common.meter.timeout_us));
	if (common.offload_given)
		set("keep_offload", json_boolean(common.meter.keep_offload));
	if (common.meter.decap)
		set("decap", json_true());
	orders = given ?: json_object();
	given = NULL;
	return orders;
}

int policy_open_model(const char *path, json_t *orders)
{
	char *absolute = realpath(path, NULL);

	json_object_set_new(orders, "model",
			    json_string(absolute ?: path)
				    ?: json_string("(a name that is not UTF-8)"));
	free(absolute);
	return builtin_open(path);
}
