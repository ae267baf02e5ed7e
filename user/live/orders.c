#include "live/orders.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/text.h"
#include "live/match.h"

#define DSCP_MAX 63
#define CLASS_LIST_BYTES 400

const char *const orders_outcome_names[POLICY_OUTCOMES] = {
	"pass", "dscp", "mark", "dscp+mark", "drop", "doubtful", "midstream", "excepted",
};

/* RFC 2474, 2597, 3246, 5865 and 8622. */
static int parse_dscp(const char *text, __u8 *dscp)
{
	static const struct {
		const char *name;
		uint8_t value;
	} names[] = {
		{ "BE", 0 },	{ "DF", 0 },	{ "LE", 1 },	{ "VA", 44 },	{ "EF", 46 },
		{ "CS0", 0 },	{ "CS1", 8 },	{ "CS2", 16 },	{ "CS3", 24 },	{ "CS4", 32 },
		{ "CS5", 40 },	{ "CS6", 48 },	{ "CS7", 56 },	{ "AF11", 10 }, { "AF12", 12 },
		{ "AF13", 14 }, { "AF21", 18 }, { "AF22", 20 }, { "AF23", 22 }, { "AF31", 26 },
		{ "AF32", 28 }, { "AF33", 30 }, { "AF41", 34 }, { "AF42", 36 }, { "AF43", 38 },
	};
	uint64_t value;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcasecmp(text, names[i].name) == 0) {
			*dscp = names[i].value;
			return 0;
		}
	}
	if (text_parse_whole(text, 0, DSCP_MAX, &value))
		return err_misuse(
			"'%s' is not a DSCP: use 0 to 63, EF, CS0 to CS7, AF11 to AF43, LE or VA",
			text);
	*dscp = value;
	return 0;
}

static int parse_mark(char *text, struct policy_action *action)
{
	uint64_t mark, mask = UINT32_MAX;

	if (text_parse_whole(strsep(&text, "/"), 0, UINT32_MAX, &mark) ||
	    (text && text_parse_whole(text, 1, UINT32_MAX, &mask)))
		return -1;
	if (mark & ~mask)
		return err_misuse("the mark 0x%x has bits outside its mask 0x%x", (__u32)mark,
				  (__u32)mask);
	action->mark = mark;
	action->mark_mask = mask;
	return 0;
}

/* Cuts `text` down to the class, and returns the outcome of the action after it. */
static int parse_action(char *text, struct policy_action *action)
{
	char *equals = strrchr(text, '='), *word;

	if (!equals || equals == text)
		return err_misuse("'%s' is not CLASS=ACTION", text);
	*equals = '\0';
	word = equals + 1;
	if (strcasecmp(word, "pass") == 0)
		return POLICY_PASS;
	if (strcasecmp(word, "drop") == 0)
		return POLICY_DROP;
	if (strncasecmp(word, "dscp:", 5) == 0)
		return parse_dscp(word + 5, &action->dscp) ?: POLICY_DSCP;
	if (strncasecmp(word, "mark:", 5) == 0)
		return parse_mark(word + 5, action) ?: POLICY_MARK;
	return err_misuse("'%s' is not an action: use pass, drop, dscp:X or mark:VALUE[/MASK]",
			  word);
}

int orders_check_action(const char *text)
{
	char *copy = mem_string(text);
	int outcome = parse_action(copy, &(struct policy_action){ 0 });

	free(copy);
	return outcome < 0 ? -1 : 0;
}

static int refuse_class(const char *name, const struct model *model)
{
	char list[CLASS_LIST_BYTES] = "";

	for (size_t i = 0; i < model->classes.count; i++)
		snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%s", i ? ", " : "",
			 model->classes.name[i]);
	return err_set("the model has no class '%s' to act on; it has %s", name, list);
}

/* A class may have a DSCP and a mark; any other pair of actions contradicts itself. */
static int add_action(char *text, const struct model *model, struct policy_action *actions,
		      bool *given)
{
	struct policy_action parsed = { 0 }, *action;
	int outcome = parse_action(text, &parsed), class_index;

	if (outcome < 0)
		return -1;
	class_index = names_find(&model->classes, text);
	if (class_index < 0)
		return refuse_class(text, model);
	action = &actions[class_index];
	if (given[class_index] &&
	    ((action->outcome ^ outcome) != POLICY_DSCP_AND_MARK || !action->outcome || !outcome))
		return err_misuse("class '%s' has two actions; only dscp and mark go together",
				  text);
	given[class_index] = true;
	action->outcome |= outcome;
	action->dscp |= parsed.dscp;
	action->mark |= parsed.mark;
	action->mark_mask |= parsed.mark_mask;
	return 0;
}

static int add_actions(const json_t *words, const struct model *model, const uint16_t *class_id,
		       struct policy *policy)
{
	struct policy_action *actions = mem_alloc(model->classes.count, sizeof(*actions));
	bool *given = mem_alloc(model->classes.count, sizeof(*given));
	int result = json_array_size(words) ? model_check_kernel(model) : 0;

	for (size_t i = 0; !result && i < json_array_size(words); i++) {
		char *text = mem_string(json_string_value(json_array_get(words, i)) ?: "");

		result = add_action(text, model, actions, given);
		free(text);
	}
	/* A model that the kernel does not run leaves it no verdict to keep. */
	for (size_t i = 0; model->stage_count && i < model->classes.count; i++) {
		actions[i].in_model = true;
		policy->action[class_id ? class_id[i] : i + 1] = actions[i];
	}
	free(given);
	free(actions);
	return result;
}

int orders_make_policy(const json_t *orders, const struct model *model, const uint16_t *class_id,
		       struct policy *policy)
{
	const json_t *exceptions = json_object_get(orders, "except");
	double confidence = json_number_value(json_object_get(orders, "min_confidence"));

	memset(policy, 0, sizeof(*policy));
	policy->min_confidence = lround(confidence * FLOW_CERTAIN);
	policy->dry_run = json_is_true(json_object_get(orders, "dry_run"));
	policy->act_midstream = json_is_true(json_object_get(orders, "act_midstream"));
	policy->exception_count = json_array_size(exceptions);
	if (json_array_size(exceptions) > POLICY_MAX_EXCEPTIONS)
		return err_misuse("--except takes up to %d networks and ports",
				  POLICY_MAX_EXCEPTIONS);
	for (size_t i = 0; i < policy->exception_count; i++)
		if (match_parse(json_string_value(json_array_get(exceptions, i)) ?: "",
				&policy->exception[i]))
			return -1;
	return add_actions(json_object_get(orders, "on"), model, class_id, policy);
}

int orders_check_tap(const json_t *orders, bool tap)
{
	if (tap && json_array_size(json_object_get(orders, "on")) &&
	    !json_is_true(json_object_get(orders, "dry_run")))
		return err_misuse(
			"a tap sees only copies, so --on can change nothing; add --dry-run to count");
	return 0;
}

bool orders_policy_marks(const struct policy *policy)
{
	for (size_t id = 0; id < POLICY_MAX_CLASSES; id++)
		if (policy->action[id].outcome & POLICY_MARK)
			return !policy->dry_run;
	return false;
}

struct model_metering orders_metering(const json_t *orders, const struct model *model)
{
	const json_t *keep_offload = json_object_get(orders, "keep_offload");
	struct model_metering metering = model->metering;

	metering.timeout_us = json_integer_value(json_object_get(orders, "timeout_us"))
				      ?: (json_int_t)metering.timeout_us;
	if (keep_offload)
		metering.keep_offload = json_is_true(keep_offload);
	metering.decap |= json_is_true(json_object_get(orders, "decap"));
	return metering;
}
