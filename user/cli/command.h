/* A subcommand: its help, its options and its entry point. Each has a file in this folder. */
#pragma once

#include <stdint.h>

#include "cli/options.h"

#define COMMAND_ANY SIZE_MAX

struct command {
	const char *name;
	const char *usage;   /* what follows the name */
	const char *summary; /* one line */
	const char *examples;
	const struct option_row *const *options; /* a NULL-terminated list of tables */
	size_t min_operands;
	size_t max_operands;
	void (*print_more_help)(FILE *out); /* optional: lists that come from other tables */
	int (*run)(const struct option_words *operands);
};

#define COMMAND_OPTIONS(...) ((const struct option_row *const[]){ __VA_ARGS__, NULL })

/* Every command, in the order of help, ended by NULL. */
extern const struct command *const commands[];

extern const struct command attach_command;
extern const struct command dump_command;
extern const struct command status_command;
extern const struct command top_command;
extern const struct command reload_command;
extern const struct command detach_command;
extern const struct command flows_command;
extern const struct command train_command;
extern const struct command classify_command;
extern const struct command eval_command;
extern const struct command select_command;
extern const struct command study_command;
extern const struct command show_command;
extern const struct command compile_command;
