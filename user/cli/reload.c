#include <string.h>

#include "base/err.h"
#include "base/file.h"
#include "classify/builtin.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/model.h"
#include "cli/policy.h"
#include "live/remote.h"

/* NULL keeps the model that is loaded. */
static const char *choose_model(const json_t *running, const json_t *changes)
{
	const char *name = json_string_value(json_object_get(running, "model"));

	if (model_option || !name)
		return model_option;
	if (!json_object_size(changes))
		return name;
	if (json_array_size(json_object_get(changes, "on")) && strcmp(name, BUILTIN_DEFAULT) == 0)
		return BUILTIN_KERNEL;
	return NULL;
}

static int reload(struct remote *remote, json_t *changes)
{
	const char *model = choose_model(json_object_get(remote->report, "orders"), changes);
	int model_fd = model ? policy_open_model(model, changes) : -1;
	int result = model && model_fd < 0 ? -1 : remote_reload(remote, changes, model_fd);

	file_close(&model_fd);
	if (!result &&
	    json_is_true(json_object_get(json_object_get(remote->report, "orders"), "dry_run")))
		err_note("%s: this is a dry run, until a reload with --enforce",
			 remote->interface.name);
	return result;
}

static int run(const struct option_words *operands)
{
	json_t *changes = policy_orders();
	struct remote remote;
	int result = remote_open_attached(&remote, operands->word[0]) ?: reload(&remote, changes);

	remote_close(&remote);
	json_decref(changes);
	return result;
}

static void print_more_help(FILE *out)
{
	fputs("\nWhat is not given stays as it is. --on and --except each replace the whole list, and\n"
	      "'none' empties it. With no option at all, the model's file is read again.\n",
	      out);
}

const struct command reload_command = {
	.name = "reload",
	.usage = "IFACE [--model MODEL] [--on CLASS=ACTION]... [OPTION]...",
	.summary = "Swap the model and the policy at one instant, without detaching",
	.examples = "  flowbpf reload eth0 --model new.json\n"
		    "  flowbpf reload eth0 --on bittorrent=dscp:LE --on ssh=mark:0x10/0xf0\n"
		    "  flowbpf reload eth0 --on none\n",
	.options = COMMAND_OPTIONS(model_options, policy_options, common_meter_options),
	.min_operands = 1,
	.max_operands = 1,
	.print_more_help = print_more_help,
	.run = run,
};
