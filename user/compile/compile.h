/* Compiles the stages of a model to the body of flowbpf_tree() (include/tree_call.h). */
#pragma once

#include "compile/code.h"
#include "learn/model.h"

/* For one model. A jump reaches 32,767 instructions; this is room for about 8,000 leaves. */
#define COMPILE_MAX_INSTRUCTIONS 32000

struct compile_slot {
	const struct model *model; /* NULL, or one without stages, decides nothing */
	/* The id to answer for each class. NULL numbers them from 1. */
	const uint16_t *class_id;
};

/*
 * Fills `code`, which needs no preparing and must be freed either way. Fails if a stage is no
 * tree, reads a feature that flows lack, or is too large, saying what depth would fit.
 */
int compile_models(const struct compile_slot slots[2], struct code *code);

/* Writes the ELF object of one model, with the entry point of bpf/standalone.bpf.c. */
void *compile_object(const struct code *code, size_t *size);
