#include "compile/compile.h"
#include "base/file.h"
#include "base/mem.h"
#include "classify/builtin.h"
#include "cli/command.h"

static const char *output;
static bool listing;

static const struct option_row options[] = {
	{ "output", "FILE", "the ELF object to write", option_text, &output, 'o' },
	{ "asm", NULL, "print the instructions, with feature and class names", option_flag,
	  &listing },
	{ NULL },
};

static int write_object(const struct code *code)
{
	size_t size;
	void *object = compile_object(code, &size);
	int result = object ? file_replace(output, object, size) : -1;

	free(object);
	return result;
}

static int run(const struct option_words *operands)
{
	struct model *model;
	struct code code = { 0 };
	int result;

	if (!output && !listing)
		return err_misuse(
			"name the object to write with -o, or ask for a listing with --asm");
	model = builtin_load(operands->word[0]);
	if (!model)
		return -1;
	result = model_check_kernel(model)
			 ?: compile_models((struct compile_slot[2]){ { model } }, &code);
	if (result)
		err_prefix("%s", operands->word[0]);
	if (!result && output)
		result = write_object(&code);
	if (!result && listing)
		code_print(&code, stdout);
	code_free(&code);
	model_free(model);
	return result;
}

const struct command compile_command = {
	.name = "compile",
	.usage = "MODEL [-o FILE] [--asm]",
	.summary = "Compile a model's trees to BPF, as 'attach' does",
	.examples =
		"  flowbpf train --pcap traffic.pcap --at 2,4,8 --max-depth 10 -o cascade.json\n"
		"  flowbpf compile cascade.json -o tree.o\n"
		"  flowbpf compile builtin:kernel --asm | less\n",
	.options = COMMAND_OPTIONS(options),
	.min_operands = 1,
	.max_operands = 1,
	.run = run,
};
