#include "live/status.h"
#include "cli/command.h"
#include "cli/common.h"

static int collect(void *statuses, struct remote *remote)
{
	return json_array_append_new(statuses, status_read(remote));
}

static int run(const struct option_words *operands)
{
	json_t *statuses = json_array();
	int result = remote_each(operands->count ? operands->word[0] : NULL, collect, statuses);

	result = result ?: status_print(statuses, common.format);
	json_decref(statuses);
	return result;
}

const struct command status_command = {
	.name = "status",
	.usage = "[IFACE] [--format FORMAT]",
	.summary = "Show the hooks, the model, the policy and every counter",
	.examples = "  flowbpf status\n"
		    "  flowbpf status eth0 --format json | jq .packets.missed\n",
	.options = COMMAND_OPTIONS(common_format_options),
	.max_operands = 1,
	.run = run,
};
