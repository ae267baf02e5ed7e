/* A growing list of BPF instructions, each with an optional note, and its listing. */
#pragma once

#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/err.h"

/* All zeroes is an empty list. */
struct code {
	struct bpf_insn *insn;
	char **note; /* for each instruction, or NULL there */
	size_t count;
	size_t capacity;
};

void code_load(struct code *code, uint8_t to, uint8_t base, int16_t offset, size_t bytes);
void code_store(struct code *code, uint8_t base, int16_t offset, uint8_t from);
/* 64-bit arithmetic; `operation` is BPF_MOV, BPF_ADD and so on. */
void code_with_constant(struct code *code, uint8_t operation, uint8_t to, int32_t constant);
void code_with_register(struct code *code, uint8_t operation, uint8_t to, uint8_t from);
void code_set_wide(struct code *code, uint8_t to, int64_t constant);
void code_exit(struct code *code);
/* The only function that compiled code calls. splice_tree() fills in where it is. */
void code_call_deviation(struct code *code);

/*
 * A forward jump, to be aimed by code_land(). `test` is a class, an operation and a source, such
 * as BPF_JMP | BPF_JEQ | BPF_K; `operand` is a constant or a register to suit.
 */
size_t code_jump(struct code *code, uint8_t test, uint8_t left, int32_t operand);
/* Aims a jump at the next instruction. */
void code_land(struct code *code, size_t jump);

/* Explains the latest instruction. */
void code_note(struct code *code, const char *format, ...) PRINTF_LIKE(2);
void code_print(const struct code *code, FILE *out);
void code_free(struct code *code);
