#include "compile/code.h"

#include <inttypes.h>
#include <stdarg.h>

#include "base/mem.h"
#include "base/text.h"

#define NOTE_BYTES 400
#define NOTE_COLUMN 44

static size_t append(struct code *code, uint8_t opcode, uint8_t to, uint8_t from, int16_t offset,
		     int32_t constant)
{
	if (code->count == code->capacity) {
		code->capacity = 2 * code->capacity + 64;
		code->insn = mem_resize(code->insn, code->capacity, sizeof(*code->insn));
		code->note = mem_resize(code->note, code->capacity, sizeof(*code->note));
	}
	code->insn[code->count] = (struct bpf_insn){ opcode, to, from, offset, constant };
	code->note[code->count] = NULL;
	return code->count++;
}

void code_load(struct code *code, uint8_t to, uint8_t base, int16_t offset, size_t bytes)
{
	static const uint8_t size[] = { [1] = BPF_B, [2] = BPF_H, [4] = BPF_W, [8] = BPF_DW };

	append(code, BPF_LDX | BPF_MEM | size[bytes], to, base, offset, 0);
}

void code_store(struct code *code, uint8_t base, int16_t offset, uint8_t from)
{
	append(code, BPF_STX | BPF_MEM | BPF_DW, base, from, offset, 0);
}

void code_with_constant(struct code *code, uint8_t operation, uint8_t to, int32_t constant)
{
	append(code, BPF_ALU64 | operation | BPF_K, to, 0, 0, constant);
}

void code_with_register(struct code *code, uint8_t operation, uint8_t to, uint8_t from)
{
	append(code, BPF_ALU64 | operation | BPF_X, to, from, 0, 0);
}

void code_set_wide(struct code *code, uint8_t to, int64_t constant)
{
	append(code, BPF_DW | BPF_IMM, to, 0, 0, (int32_t)constant);
	append(code, 0, 0, 0, 0, constant >> 32);
}

void code_exit(struct code *code)
{
	append(code, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

void code_call_deviation(struct code *code)
{
	append(code, BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, 0);
}

size_t code_jump(struct code *code, uint8_t test, uint8_t left, int32_t operand)
{
	return BPF_SRC(test) == BPF_X ? append(code, test, left, operand, 0, 0)
				      : append(code, test, left, 0, 0, operand);
}

void code_land(struct code *code, size_t jump)
{
	code->insn[jump].off = code->count - jump - 1;
}

void code_note(struct code *code, const char *format, ...)
{
	char note[NOTE_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(note, sizeof(note), format, args);
	va_end(args);
	free(code->note[code->count - 1]);
	code->note[code->count - 1] = mem_string(text_make_printable(note));
}

/* The syntax is that of llvm-objdump, except that jumps name the line that they reach. */
static int print_instruction(const struct bpf_insn *insn, size_t at, FILE *out)
{
	static const char *const assignment[16] = {
		[BPF_MUL >> 4] = "*=",	  [BPF_OR >> 4] = "|=",	 [BPF_RSH >> 4] = ">>=",
		[BPF_ARSH >> 4] = "s>>=", [BPF_ADD >> 4] = "+=", [BPF_SUB >> 4] = "-=",
		[BPF_DIV >> 4] = "/=",	  [BPF_AND >> 4] = "&=", [BPF_LSH >> 4] = "<<=",
		[BPF_XOR >> 4] = "^=",	  [BPF_MOV >> 4] = "=",
	};
	static const char *const relation[16] = {
		[BPF_JEQ >> 4] = "==", [BPF_JNE >> 4] = "!=",  [BPF_JGE >> 4] = ">=",
		[BPF_JLE >> 4] = "<=", [BPF_JSGT >> 4] = "s>", [BPF_JSLE >> 4] = "s<=",
	};
	static const int bits[] = {
		[BPF_W >> 3] = 32, [BPF_H >> 3] = 16, [BPF_B >> 3] = 8, [BPF_DW >> 3] = 64
	};
	int operation = BPF_OP(insn->code) >> 4, to = insn->dst_reg;
	const char *kind = BPF_SRC(insn->code) == BPF_X ? "r" : "";
	int operand = *kind ? insn->src_reg : insn->imm;

	if (insn->code == (BPF_JMP | BPF_EXIT))
		return fprintf(out, "exit");
	if (insn->code == (BPF_JMP | BPF_CALL))
		return fprintf(out, "call flowbpf_deviation");
	switch (BPF_CLASS(insn->code)) {
	case BPF_LD:
		return fprintf(out, "r%d = %" PRId64 " ll", to,
			       (int64_t)((uint64_t)insn[1].imm << 32 | (uint32_t)insn->imm));
	case BPF_LDX:
		return fprintf(out, "r%d = *(u%d *)(r%d %+d)", to, bits[BPF_SIZE(insn->code) >> 3],
			       insn->src_reg, insn->off);
	case BPF_STX:
		return fprintf(out, "*(u64 *)(r%d %+d) = r%d", to, insn->off, insn->src_reg);
	case BPF_ALU64:
		return fprintf(out, "r%d %s %s%d", to, assignment[operation], kind, operand);
	default:
		return fprintf(out, "if %c%d %s %s%d goto %zu",
			       BPF_CLASS(insn->code) == BPF_JMP32 ? 'w' : 'r', to,
			       relation[operation], kind, operand, at + 1 + insn->off);
	}
}

void code_print(const struct code *code, FILE *out)
{
	for (size_t at = 0; at < code->count; at++) {
		int width;

		if (!code->insn[at].code)
			continue;
		width = fprintf(out, "%6zu: ", at);
		width += print_instruction(&code->insn[at], at, out);
		if (code->note[at])
			fprintf(out, "%*s ; %s", width < NOTE_COLUMN ? NOTE_COLUMN - width : 0, "",
				code->note[at]);
		fputc('\n', out);
	}
}

void code_free(struct code *code)
{
	for (size_t at = 0; at < code->count; at++)
		free(code->note[at]);
	free(code->note);
	free(code->insn);
	*code = (struct code){ 0 };
}
