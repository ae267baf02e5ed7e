/* Where compiled code finds each feature: in a field of struct flow, or by working it out. */
#pragma once

#include <stdbool.h>

#include "compile/code.h"
#include "meter/feature.h"

/* Registers that hold for the whole of a stage. */
#define OPERAND_FLOW BPF_REG_6
#define OPERAND_SIDE BPF_REG_7	  /* this and the next: the flow, moved on by a side's offset */
#define OPERAND_FORWARD BPF_REG_9 /* flow.forward */

/* A value in memory. One of 4 bytes that `is_signed` is compared as 32 bits; others as 64. */
struct operand {
	uint8_t base;
	int16_t offset;
	uint8_t bytes;
	bool is_signed;
};

/* False if the feature has to be worked out. */
bool operand_field(const struct feature *feature, struct operand *field);
/* Whether the feature needs the registers that operand_find_sides() sets. */
bool operand_has_direction(const struct feature *feature);

void operand_find_sides(struct code *code);
/* Works out a feature that is no field, into r0. It may change r1 to r5. */
void operand_derive(struct code *code, const struct feature *feature);
