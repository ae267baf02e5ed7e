#include "compile/operand.h"

#define FLOW_AT(field) offsetof(struct flow, field)
#define SIDE_SHIFT 6

_Static_assert(sizeof(struct flow_side) == 1 << SIDE_SHIFT, "sides are found by a shift");

#define SIDE_FIELD(feature, field)                                                  \
	((struct operand){ OPERAND_SIDE + (feature)->index, FLOW_AT(side[0].field), \
			   sizeof(((struct flow_side *)NULL)->field) })

bool operand_field(const struct feature *feature, struct operand *field)
{
	switch (feature->kind) {
	case FEATURE_PROTOCOL:
		*field = (struct operand){ OPERAND_FLOW, FLOW_AT(protocol), 1 };
		return true;
	case FEATURE_SIZE:
		*field = (struct operand){ OPERAND_FLOW, FLOW_AT(size) + 4 * feature->index, 4,
					   true };
		return true;
	case FEATURE_BURST:
		*field = (struct operand){ OPERAND_FLOW, FLOW_AT(burst) + 4 * feature->index, 4,
					   true };
		return true;
	case FEATURE_PORT:
		*field = (struct operand){ OPERAND_FLOW, FLOW_AT(port) + 2 * feature->index, 2 };
		return true;
	case FEATURE_PACKETS:
		*field = SIDE_FIELD(feature, packets);
		return true;
	case FEATURE_BYTES:
		*field = SIDE_FIELD(feature, bytes);
		return true;
	case FEATURE_LEN_MIN:
		*field = SIDE_FIELD(feature, len_min);
		return true;
	case FEATURE_LEN_MAX:
		*field = SIDE_FIELD(feature, len_max);
		return true;
	case FEATURE_GAP_MIN:
		*field = SIDE_FIELD(feature, gap_min_us);
		return true;
	case FEATURE_GAP_MAX:
		*field = SIDE_FIELD(feature, gap_max_us);
		return true;
	case FEATURE_LEAST_SIZE:
		*field = SIDE_FIELD(feature, least_size);
		return true;
	case FEATURE_LAST_SIZE:
		*field = SIDE_FIELD(feature, last_size);
		return true;
	case FEATURE_SHORT_SEGMENTS:
		*field = (struct operand){ OPERAND_FLOW, FLOW_AT(short_segments), 1 };
		return true;
	default:
		return false;
	}
}

bool operand_has_direction(const struct feature *feature)
{
	return feature->kind >= FEATURE_PACKETS && feature->kind <= FEATURE_LAST_SIZE;
}

/* The flow's address plus the number of a direction's side, shifted. */
static void point_at_side(struct code *code, uint8_t to, int direction, int shift)
{
	code_with_register(code, BPF_MOV, to, OPERAND_FORWARD);
	if (direction)
		code_with_constant(code, BPF_XOR, to, 1);
	code_with_constant(code, BPF_LSH, to, shift);
	code_with_register(code, BPF_ADD, to, OPERAND_FLOW);
}

void operand_find_sides(struct code *code)
{
	code_load(code, OPERAND_FORWARD, OPERAND_FLOW, FLOW_AT(forward), 1);
	code_with_constant(code, BPF_AND, OPERAND_FORWARD, 1);
	for (int direction = 0; direction < 2; direction++) {
		point_at_side(code, OPERAND_SIDE + direction, direction, SIDE_SHIFT);
		code_note(code, "the %s side", direction ? "backward" : "forward");
	}
}

static void derive_duration(struct code *code)
{
	size_t jump;

	code_load(code, BPF_REG_0, OPERAND_FLOW, FLOW_AT(start_us), 8);
	code_with_register(code, BPF_MOV, BPF_REG_2, BPF_REG_0);
	for (int side = 0; side < 2; side++) {
		code_load(code, BPF_REG_1, OPERAND_FLOW, FLOW_AT(last_us) + 8 * side, 8);
		jump = code_jump(code, BPF_JMP | BPF_JGE | BPF_X, BPF_REG_0, BPF_REG_1);
		code_with_register(code, BPF_MOV, BPF_REG_0, BPF_REG_1);
		code_land(code, jump);
	}
	code_with_register(code, BPF_SUB, BPF_REG_0, BPF_REG_2);
}

/* 1 if any of the bits is set in r0, else 0. */
static void test_bits(struct code *code, int32_t bits)
{
	code_with_constant(code, BPF_AND, BPF_REG_0, bits);
	code_with_constant(code, BPF_MUL, BPF_REG_0, -1);
	code_with_constant(code, BPF_RSH, BPF_REG_0, 63);
}

static void derive_handshake(struct code *code)
{
	code_load(code, BPF_REG_0, OPERAND_FLOW, FLOW_AT(tcp), 1);
	test_bits(code, FLOW_SYN | FLOW_SYN << 1);
}

static void derive_teardown(struct code *code)
{
	size_t jump;

	code_load(code, BPF_REG_0, OPERAND_FLOW, FLOW_AT(tcp), 1);
	code_load(code, BPF_REG_1, OPERAND_FLOW, FLOW_AT(end), 1);
	jump = code_jump(code, BPF_JMP | BPF_JNE | BPF_K, BPF_REG_1, FLOW_END_RST);
	code_with_constant(code, BPF_OR, BPF_REG_0, FLOW_FIN);
	code_land(code, jump);
	test_bits(code, FLOW_BOTH_FINS);
}

/* Loads a burst without its direction. Masks spare the verifier a branch. */
static void load_magnitude(struct code *code, uint8_t to, size_t burst)
{
	code_load(code, to, OPERAND_FLOW, FLOW_AT(burst) + 4 * burst, 4);
	code_with_constant(code, BPF_LSH, to, 32);
	code_with_constant(code, BPF_ARSH, to, 32);
	code_with_register(code, BPF_MOV, BPF_REG_3, to);
	code_with_constant(code, BPF_ARSH, BPF_REG_3, 63);
	code_with_register(code, BPF_XOR, to, BPF_REG_3);
	code_with_register(code, BPF_SUB, to, BPF_REG_3);
}

/* As in meter/feature.c, each size counts less one, so that an absent one is the largest. */
static void derive_min_size(struct code *code)
{
	size_t jump;

	code_load(code, BPF_REG_0, OPERAND_FLOW, FLOW_AT(side[0].least_size), 2);
	code_load(code, BPF_REG_1, OPERAND_FLOW, FLOW_AT(side[1].least_size), 2);
	code_with_constant(code, BPF_SUB, BPF_REG_0, 1);
	code_with_constant(code, BPF_SUB, BPF_REG_1, 1);
	jump = code_jump(code, BPF_JMP | BPF_JLE | BPF_X, BPF_REG_0, BPF_REG_1);
	code_with_register(code, BPF_MOV, BPF_REG_0, BPF_REG_1);
	code_land(code, jump);
	code_with_constant(code, BPF_ADD, BPF_REG_0, 1);
}

/* r0 as a percentage of r1. BPF defines division by 0 as 0. */
static void take_percent(struct code *code)
{
	code_with_constant(code, BPF_MUL, BPF_REG_0, 100);
	code_with_register(code, BPF_DIV, BPF_REG_0, BPF_REG_1);
}

/* Puts the count of samples in r1 and their sum in r2. For gaps, r4 indexes the side's words. */
static void load_samples(struct code *code, int direction, bool gaps)
{
	size_t jump;

	code_load(code, BPF_REG_1, OPERAND_SIDE + direction, FLOW_AT(side[0].packets), 8);
	if (!gaps) {
		code_load(code, BPF_REG_2, OPERAND_SIDE + direction, FLOW_AT(side[0].bytes), 8);
		return;
	}
	jump = code_jump(code, BPF_JMP | BPF_JEQ | BPF_K, BPF_REG_1, 0);
	code_with_constant(code, BPF_SUB, BPF_REG_1, 1);
	code_land(code, jump);
	point_at_side(code, BPF_REG_4, direction, 3);
	code_load(code, BPF_REG_2, BPF_REG_4, FLOW_AT(last_us), 8);
	code_load(code, BPF_REG_3, BPF_REG_4, FLOW_AT(gap_origin_us), 8);
	code_with_register(code, BPF_SUB, BPF_REG_2, BPF_REG_3);
}

void operand_derive(struct code *code, const struct feature *feature)
{
	uint8_t side = OPERAND_SIDE + feature->index;

	switch (feature->kind) {
	case FEATURE_DURATION:
		derive_duration(code);
		break;
	case FEATURE_HANDSHAKE:
		derive_handshake(code);
		break;
	case FEATURE_MIN_SIZE:
		derive_min_size(code);
		break;
	case FEATURE_TEARDOWN:
		derive_teardown(code);
		break;
	case FEATURE_WORD_SHARE:
		code_load(code, BPF_REG_0, OPERAND_FLOW, FLOW_AT(word_segments), 1);
		code_load(code, BPF_REG_1, OPERAND_FLOW, FLOW_AT(segments), 1);
		take_percent(code);
		break;
	case FEATURE_BURST_RATIO:
		load_magnitude(code, BPF_REG_0, feature->index);
		load_magnitude(code, BPF_REG_1, 0);
		take_percent(code);
		break;
	case FEATURE_LEN_STD:
		load_samples(code, feature->index, false);
		code_load(code, BPF_REG_3, side, FLOW_AT(side[0].len_squares), 8);
		code_with_constant(code, BPF_MOV, BPF_REG_4, 0);
		code_call_deviation(code);
		break;
	case FEATURE_GAP_STD:
		load_samples(code, feature->index, true);
		code_load(code, BPF_REG_3, side, FLOW_AT(side[0].gap_squares), 8);
		code_load(code, BPF_REG_4, BPF_REG_4, FLOW_AT(gap_squares_high), 8);
		code_call_deviation(code);
		break;
	default:
		/* A mean. BPF defines division by 0 as 0, which is the mean of no samples. */
		load_samples(code, feature->index, feature->kind == FEATURE_GAP_MEAN);
		code_with_register(code, BPF_MOV, BPF_REG_0, BPF_REG_2);
		code_with_register(code, BPF_DIV, BPF_REG_0, BPF_REG_1);
	}
}
