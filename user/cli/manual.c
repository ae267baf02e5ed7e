#include "cli/manual.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "cli/command.h"
#include "learn/learner.h"
#include "output/sheet.h"

static const char page_head[] =
	".TH FLOWBPF 8 \"\" \"flowbpf " FLOWBPF_VERSION "\"\n"
	".ad l\n"
	".nh\n"
	".SH NAME\n"
	"flowbpf \\- name the application behind each network flow\n"
	".SH SYNOPSIS\n"
	".B flowbpf\n"
	"COMMAND [OPTION]...\n"
	".SH DESCRIPTION\n"
	"flowbpf meters TCP and UDP flows, live in the kernel or from captures, and classifies them\n"
	"from packet sizes and timing alone.\n"
	"It trains its own models, and can drop or mark a class in the kernel.\n"
	".PP\n"
	"INPUT is \\fB\\-\\-pcap\\fR [LABEL=]PATH... or \\fB\\-\\-table\\fR FILE....\n"
	"Data goes to standard output, and messages to standard error.\n"
	".SH COMMANDS\n";

static const char page_foot[] = ".SH EXIT STATUS\n"
				"0 on success, 1 on failure, and 2 if the command line is wrong.\n"
				".SH FILES\n"
				".TP\n"
				".I /etc/flowbpf/default.conf\n"
				"The settings of flowbpf@IFACE.service.\n"
				"IFACE.conf beside it overrides them.\n"
				".TP\n"
				".I /usr/share/doc/flowbpf\n"
				"The full manual.\n"
				".SH SEE ALSO\n"
				".BR bpftool (8),\n"
				".BR pcap\\-filter (7),\n"
				".BR tc (8)\n";

/* Prints `text` so that roff takes none of it for a request, and ends the line. */
static void print_roff(const char *text, FILE *out)
{
	for (const char *at = text; *at; at++) {
		if (at == text || at[-1] == '\n')
			fputs("\\&", out);
		if (*at == '-' || *at == '\\' || *at == '\'')
			fputs(*at == '-' ? "\\-" : *at == '\\' ? "\\e" : "\\(aq", out);
		else
			fputc(*at, out);
	}
	if (!*text || text[strlen(text) - 1] != '\n')
		fputc('\n', out);
}

static void print_verbatim(const char *text, FILE *out)
{
	fputs(".PP\n.EX\n", out);
	print_roff(text + strspn(text, "\n"), out);
	fputs(".EE\n", out);
}

static void print_option(const struct option_row *row, FILE *out)
{
	char *heading = mem_printf("--%s %s", row->name, row->value ?: "");

	fputs(".TP\n\\fB", out);
	if (row->letter)
		fprintf(out, "\\-%c, ", row->letter);
	print_roff(heading, out);
	fputs("\\fR", out);
	print_roff(row->help, out);
	free(heading);
}

static void print_more_help(const struct command *command, FILE *out)
{
	char *text = NULL;
	size_t size;
	FILE *memory = mem_stream(&text, &size);

	command->print_more_help(memory);
	fclose(memory);
	print_verbatim(text, out);
	free(text);
}

static void print_command(const struct command *command, FILE *out)
{
	fprintf(out, ".SS flowbpf %s ", command->name);
	print_roff(command->usage, out);
	print_roff(command->summary, out);
	for (const struct option_row *const *table = command->options; *table; table++)
		for (const struct option_row *row = *table; row->name; row++)
			print_option(row, out);
	if (command->print_more_help)
		print_more_help(command, out);
	print_verbatim(command->examples, out);
}

void manual_print_page(FILE *out)
{
	fputs(page_head, out);
	for (const struct command *const *command = commands; *command; command++)
		print_command(*command, out);
	fputs(page_foot, out);
}

/* With an empty reply, bash falls back on file names. */
static const char completion_head[] =
	"# bash completion for flowbpf, as printed by `flowbpf --completion`\n"
	"_flowbpf() {\n"
	"\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
	"\tlocal options='' words=''\n"
	"\tif [[ $current == = ]]; then\n"
	"\t\tcurrent=\n"
	"\telif [[ $previous == = ]]; then\n"
	"\t\tprevious=${COMP_WORDS[COMP_CWORD - 2]}\n"
	"\tfi\n"
	"\tcase ${COMP_WORDS[1]} in\n";

static const char completion_foot[] =
	"\t[[ $current == -* ]] && words=$options\n"
	"\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
	"}\n"
	"complete -o default -F _flowbpf flowbpf\n";

/* The words that an option's placeholder stands for. */
static void print_values(const struct option_row *row, FILE *out)
{
	if (strcmp(row->name, "format") == 0) {
		for (const char *const *name = sheet_format_names; *name; name++)
			fprintf(out, "%s ", *name);
	} else if (strcmp(row->name, "algo") == 0) {
		for (const struct learner *const *learner = learners; *learner; learner++)
			fprintf(out, "%s ", (*learner)->name);
	} else if (strchr(row->value, '|')) {
		for (const char *word = row->value; *word; word += *word == '|') {
			int length = strcspn(word, "|");

			if (islower((unsigned char)*word))
				fprintf(out, "%.*s ", length, word);
			word += length;
		}
	}
}

static void print_command_case(const struct command *command, FILE *out)
{
	fprintf(out, "\t%s)\n\t\toptions='--help", command->name);
	for (const struct option_row *const *table = command->options; *table; table++)
		for (const struct option_row *row = *table; row->name; row++)
			fprintf(out, " --%s", row->name);
	fputs("'\n\t\tcase $previous in\n", out);
	for (const struct option_row *const *table = command->options; *table; table++) {
		for (const struct option_row *row = *table; row->name; row++) {
			if (!row->value)
				continue;
			fprintf(out, "\t\t--%s", row->name);
			if (row->letter)
				fprintf(out, " | -%c", row->letter);
			fputs(") words='", out);
			print_values(row, out);
			fputs("' ;;\n", out);
		}
	}
	/* compgen expands its word list, so only plain names may get into it. */
	if (strstr(command->usage, "IFACE"))
		fputs("\t\t*) words=$(sed -n 's/^ *\\([[:alnum:]_.@-]*\\):.*/\\1/p' /proc/net/dev) ;;\n",
		      out);
	fputs("\t\tesac\n\t\t;;\n", out);
}

void manual_print_completion(FILE *out)
{
	fputs(completion_head, out);
	for (const struct command *const *command = commands; *command; command++)
		print_command_case(*command, out);
	fputs("\tesac\n\tif ((COMP_CWORD == 1)); then\n\t\toptions='--help --version' words='",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "%s ", (*command)->name);
	fputs("'\n\tfi\n", out);
	fputs(completion_foot, out);
}
