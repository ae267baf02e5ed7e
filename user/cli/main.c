/* Finds the subcommand, runs it, and turns its result into a message and an exit status. */
#include <string.h>

#include "base/err.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/manual.h"

const struct command *const commands[] = {
	&attach_command, &dump_command,	 &status_command, &top_command,	     &reload_command,
	&detach_command, &flows_command, &train_command,  &classify_command, &eval_command,
	&select_command, &study_command, &show_command,	  &compile_command,  NULL,
};

static void print_overview(FILE *out)
{
	fputs("flowbpf names the application behind each network flow, from packet sizes and timing.\n"
	      "\nUsage: flowbpf COMMAND [OPTION]...\n\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
	fputs("\nExamples:\n"
	      "  flowbpf train --pcap traffic.pcap -o model.json\n"
	      "  flowbpf attach eth0 --model model.json\n"
	      "  flowbpf attach --help\n",
	      out);
}

static void print_help(const struct command *command)
{
	printf("Usage: flowbpf %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
	options_print_help(command->options, stdout);
	if (command->print_more_help)
		command->print_more_help(stdout);
	printf("\nExamples:\n%s", command->examples);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct option_words operands;
	int parsed = options_parse(command->options, argc, argv, &operands);

	if (parsed < 0)
		return -1;
	if (parsed) {
		print_help(command);
		return 0;
	}
	if (operands.count > command->max_operands)
		return err_misuse("unexpected argument '%s'", operands.word[command->max_operands]);
	if (operands.count < command->min_operands)
		return err_misuse("usage: flowbpf %s %s", command->name, command->usage);
	return command->run(&operands);
}

static const struct command *find(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}

static int run_builtin(const char *word, const char *topic)
{
	if (strcmp(word, "--version") == 0)
		puts("flowbpf " FLOWBPF_VERSION);
	else if (strcmp(word, "--man") == 0)
		manual_print_page(stdout);
	else if (strcmp(word, "--completion") == 0)
		manual_print_completion(stdout);
	else if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 &&
		 strcmp(word, "help") != 0)
		return err_misuse("unknown command '%s'", word);
	else if (topic && find(topic))
		print_help(find(topic));
	else
		print_overview(stdout);
	return 0;
}

int main(int argc, char **argv)
{
	const struct command *command;
	int result;

	if (argc < 2) {
		print_overview(stderr);
		return 2;
	}
	command = find(argv[1]);
	result = command ? run(command, argc - 1, argv + 1) : run_builtin(argv[1], argv[2]);
	progress_clear();
	if (!result && (fflush(stdout) || ferror(stdout)))
		result = err_set("cannot write the output: %m");
	if (!result)
		return 0;
	if (!err_is_misuse()) {
		err_note("%s", err_text());
		return 1;
	}
	err_note("%s (see 'flowbpf %s%s--help')", err_text(), command ? command->name : "",
		 command ? " " : "");
	return 2;
}
