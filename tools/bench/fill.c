/*
 * Opens flows in the table of an interface's XDP program, by test runs: nothing is sent.
 * Usage: fill IFACE FLOWS PACKETS_A_FLOW
 */
#include "live/hooks.h"
#include "tools/bench/sender.h"

int main(int argc, char **argv)
{
	struct sender_bpf *sender = sender_bpf__open_and_load();
	struct hooks hooks = { 0 };

	trial_need(argc == 4 && sender && !interface_find(argv[1], &hooks.interface) &&
		   hooks_find(&hooks) > 0 && hooks.hook[HOOK_XDP].attached);
	sender->bss->flows = strtoul(argv[2], NULL, 10);
	sender->bss->in_a_row = strtoul(argv[3], NULL, 10);
	sender_run(sender, hooks.hook[HOOK_XDP].program_fd,
		   sender->bss->flows * sender->bss->in_a_row);
	return 0;
}
