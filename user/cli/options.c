#include "cli/options.h"

#include <getopt.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"

#define MAX_OPTIONS 96 /* of one command; the largest has under half as many */
#define FIRST_ROW 256  /* getopt's code for row 0, above every letter */
#define OPERAND 1      /* getopt's code for a word that is no option */
#define MAX_SECONDS 1e9
#define HELP_COLUMN 30

int option_flag(const char *text, void *target)
{
	*(bool *)target = true;
	return 0;
}

int option_text(const char *text, void *target)
{
	*(const char **)target = text;
	return 0;
}

int option_append(const char *text, void *target)
{
	struct option_words *words = target;

	words->word = mem_resize(words->word, words->count + 1, sizeof(*words->word));
	words->word[words->count++] = text;
	return 0;
}

static int parse_count(const char *text, uint32_t least, void *target)
{
	uint64_t value;

	if (text_parse_whole(text, least, INT32_MAX, &value))
		return -1;
	*(uint32_t *)target = value;
	return 0;
}

int option_count(const char *text, void *target)
{
	return parse_count(text, 1, target);
}

int option_several(const char *text, void *target)
{
	return parse_count(text, 2, target);
}

int option_whole(const char *text, void *target)
{
	return text_parse_whole(text, 0, UINT64_MAX, target);
}

int option_fraction(const char *text, void *target)
{
	return text_parse_real(text, 0, 1, target);
}

int option_seconds(const char *text, void *target)
{
	double seconds;

	if (text_parse_real(text, 1e-6, MAX_SECONDS, &seconds))
		return -1;
	*(uint64_t *)target = llround(seconds * US_PER_SECOND);
	return 0;
}

/* The tables in the form that getopt_long() takes. */
struct grammar {
	const struct option_row *row[MAX_OPTIONS];
	struct option longs[MAX_OPTIONS + 2];
	char shorts[2 * MAX_OPTIONS + 4];
	int count;
};

static void grammar_build(struct grammar *grammar, const struct option_row *const *tables)
{
	char *shorts = stpcpy(grammar->shorts, "-:h");

	for (; *tables; tables++) {
		for (const struct option_row *row = *tables; row->name; row++) {
			int at = grammar->count++;

			grammar->row[at] = row;
			grammar->longs[at] =
				(struct option){ row->name, !!row->value, NULL, FIRST_ROW + at };
			if (row->letter)
				*shorts++ = row->letter;
			if (row->letter && row->value)
				*shorts++ = ':';
		}
	}
	grammar->longs[grammar->count] = (struct option){ "help", no_argument, NULL, 'h' };
}

static const struct option_row *grammar_find(const struct grammar *grammar, int code)
{
	for (int at = 0; at < grammar->count; at++)
		if (code == FIRST_ROW + at || code == grammar->row[at]->letter)
			return grammar->row[at];
	return NULL;
}

int options_parse(const struct option_row *const *tables, int argc, char **argv,
		  struct option_words *operands)
{
	const struct option_row *row = NULL;
	struct grammar grammar = { 0 };
	int code;

	grammar_build(&grammar, tables);
	for (int at = 1; (code = getopt_long(argc, argv, grammar.shorts, grammar.longs, NULL)) >= 0;
	     at = optind) {
		if (code == 'h')
			return 1;
		if (code == ':')
			return err_misuse("%s needs a value", argv[at]);
		if (code == OPERAND && !(row && row->many)) {
			option_append(optarg, operands);
			continue;
		}
		if (code != OPERAND)
			row = grammar_find(&grammar, code);
		if (!row)
			return err_misuse("unknown option '%s'", argv[at]);
		if (row->parse(optarg, row->target))
			return err_prefix("--%s", row->name);
	}
	while (optind < argc)
		option_append(argv[optind++], operands);
	return 0;
}

static void print_row(const struct option_row *row, FILE *out)
{
	int width = row->letter ? fprintf(out, "  -%c, ", row->letter) : fprintf(out, "  ");

	width += fprintf(out, "--%s %s", row->name, row->value ?: "");
	if (width >= HELP_COLUMN) {
		fputc('\n', out);
		width = 0;
	}
	for (const char *line = row->help; *line; width = 0) {
		int length = strcspn(line, "\n");

		fprintf(out, "%*s%.*s\n", HELP_COLUMN - width, "", length, line);
		line += length + !!line[length];
	}
}

void options_print_help(const struct option_row *const *tables, FILE *out)
{
	for (; *tables; tables++)
		for (const struct option_row *row = *tables; row->name; row++)
			print_row(row, out);
}
