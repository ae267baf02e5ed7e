#include "compile/compile.h"

#include <inttypes.h>
#include <math.h>

#include "base/mem.h"
#include "compile/operand.h"
#include "compile/splice.h"
#include "standalone.skel.h"
#include "tree_call.h"

#define VALUE BPF_REG_0 /* the feature under test, and at a leaf the answer */
#define NO_FEATURE (-1)

/* A set of features, by their place in features[]. */
typedef uint64_t feature_bits;
_Static_assert(FEATURE_LIMIT <= 8 * sizeof(feature_bits), "a feature has no bit");

struct compiler {
	struct code *code;
	const struct compile_slot *slot;
	const struct tree *tree;
	unsigned int max_depth; /* below it the tree is cut off, to find a depth that fits */
	int *place;		/* in features[], of each of the model's features */
	bool *waits;		/* for each node: every leaf below it does */
	feature_bits *reads;	/* for each node: what its subtree tests */
};

/* What holds on the way into a node. */
struct path {
	unsigned int depth;
	feature_bits derived; /* are on the stack */
	int in_register;      /* the feature in VALUE */
};

/*
 * The greatest integer that user space, which compares doubles, sends left. Above 2^53 that is
 * more than the threshold rounded down. False if there is none.
 */
static bool last_left(double threshold, int64_t *last)
{
	int64_t low = INT64_MIN, high = INT64_MAX;

	while (low < high) {
		int64_t middle = high - (int64_t)(((uint64_t)high - (uint64_t)low) / 2);

		if ((double)middle <= threshold)
			low = middle;
		else
			high = middle - 1;
	}
	*last = low;
	return (double)low <= threshold;
}

/* Derived features each have a word of stack; there are a dozen or so. */
static struct operand locate(int place)
{
	struct operand operand;
	int words = 0;

	if (operand_field(&features[place], &operand))
		return operand;
	for (int before = 0; before <= place; before++)
		words += !operand_field(&features[before], &operand);
	return (struct operand){ BPF_REG_10, -8 * words, 8 };
}

static void emit_leaf(const struct compiler *compiler, uint32_t at)
{
	const struct model *model = compiler->slot->model;
	const struct tree_node *leaf = &compiler->tree->node[at];
	float confidence = compiler->tree->evidence[at].confidence;
	const uint16_t *ids = compiler->slot->class_id;
	uint16_t id = ids ? ids[leaf->class_id] : leaf->class_id + 1;

	if (compiler->waits[at]) {
		code_with_constant(compiler->code, BPF_MOV, VALUE, 0);
		code_note(compiler->code, "wait");
	} else {
		code_with_constant(compiler->code, BPF_MOV, VALUE,
				   TREE_ANSWER(id, lroundf(confidence * FLOW_CERTAIN)));
		code_note(compiler->code, "%s, confidence %.4f",
			  model->classes.name[leaf->class_id], confidence);
	}
	code_exit(compiler->code);
}

/* Each feature is worked out once, at the deepest node that leads to all of its tests. */
static void derive(const struct compiler *compiler, feature_bits wanted, struct path *path)
{
	for (wanted &= ~path->derived; wanted; wanted &= wanted - 1) {
		int place = __builtin_ctzll(wanted);
		struct operand operand = locate(place);

		if (operand.base != BPF_REG_10)
			continue;
		operand_derive(compiler->code, &features[place]);
		code_store(compiler->code, operand.base, operand.offset, VALUE);
		code_note(compiler->code, "%s", features[place].name);
		path->derived |= 1ULL << place;
		path->in_register = place;
	}
}

/* Returns a jump that is taken if VALUE is above `last`, or with BPF_JSLE if it is not. */
static size_t emit_test(struct code *code, uint8_t relation, struct operand operand, int64_t last)
{
	if (operand.is_signed && last >= INT32_MIN)
		return code_jump(code, BPF_JMP32 | relation | BPF_K, VALUE,
				 last < INT32_MAX ? last : INT32_MAX);
	/* A signed field is loaded without its sign, and so is above any lower threshold too. */
	if (last == (int32_t)last)
		return code_jump(code, BPF_JMP | relation | BPF_K, VALUE, last);
	code_set_wide(code, BPF_REG_1, last);
	return code_jump(code, BPF_JMP | relation | BPF_X, VALUE, BPF_REG_1);
}

static void emit_node(const struct compiler *compiler, uint32_t at, struct path path)
{
	const struct tree_node *node = &compiler->tree->node[at];
	const struct tree_evidence *evidence = compiler->tree->evidence;
	struct code *code = compiler->code;
	struct operand operand;
	bool right_first;
	int64_t last;
	size_t jump;
	int place;

	if (tree_is_leaf(compiler->tree, at) || compiler->waits[at] ||
	    path.depth++ == compiler->max_depth) {
		emit_leaf(compiler, at);
		return;
	}
	if (!last_left(node->threshold, &last)) {
		emit_node(compiler, node->left + 1, path);
		return;
	}
	place = compiler->place[node->feature];
	operand = locate(place);
	derive(compiler,
	       1ULL << place | (compiler->reads[node->left] & compiler->reads[node->left + 1]),
	       &path);
	if (path.in_register != place)
		code_load(code, VALUE, operand.base, operand.offset, operand.bytes);
	path.in_register = place;

	/* The branch that more training flows took is the one that needs no jump. */
	right_first = evidence[node->left + 1].weight > evidence[node->left].weight;
	jump = emit_test(code, right_first ? BPF_JSLE : BPF_JSGT, operand, last);
	code_note(code, "%s %s %" PRId64, features[place].name, right_first ? "<=" : ">", last);
	emit_node(compiler, node->left + right_first, path);
	code_land(code, jump);
	emit_node(compiler, node->left + !right_first, path);
}

static void emit_stage(struct compiler *compiler, size_t stage)
{
	const struct tree *tree = model_tree(compiler->slot->model, stage);
	feature_bits *reads = mem_alloc(tree->count, sizeof(*reads));
	bool *waits = mem_alloc(tree->count, sizeof(*waits)), directed = false;

	for (size_t at = tree->count; at--;) {
		const struct tree_node *node = &tree->node[at];
		int place;

		waits[at] = tree_is_leaf(tree, at) ? node->waits
						   : waits[node->left] && waits[node->left + 1];
		if (tree_is_leaf(tree, at) || waits[at])
			continue;
		place = compiler->place[node->feature];
		reads[at] = 1ULL << place | reads[node->left] | reads[node->left + 1];
		directed |= operand_has_direction(&features[place]);
	}
	if (directed)
		operand_find_sides(compiler->code);
	compiler->tree = tree;
	compiler->reads = reads;
	compiler->waits = waits;
	emit_node(compiler, 0, (struct path){ .in_register = NO_FEATURE });
	free(reads);
	free(waits);
}

static void emit_no_decision(struct code *code)
{
	code_with_constant(code, BPF_MOV, VALUE, 0);
	code_note(code, "no decision");
	code_exit(code);
}

/* Returns the number of instructions. */
static size_t emit_model(struct compiler *compiler)
{
	const struct model *model = compiler->slot->model;
	struct code *code = compiler->code;
	size_t start = code->count;

	code_load(code, BPF_REG_2, OPERAND_FLOW, offsetof(struct flow, segments), 1);
	for (size_t stage = 0; stage < model->stage_count; stage++) {
		size_t jump = code_jump(code, BPF_JMP | BPF_JNE | BPF_K, BPF_REG_2,
					model->stage[stage].at);

		code_note(code, "the stage at payload segment %d", model->stage[stage].at);
		emit_stage(compiler, stage);
		code_land(code, jump);
	}
	emit_no_decision(code);
	return code->count - start;
}

static int refuse_size(struct compiler *compiler, size_t instructions)
{
	for (compiler->max_depth = 1;; compiler->max_depth++) {
		struct code trial = { 0 };
		bool fits;

		compiler->code = &trial;
		fits = emit_model(compiler) <= COMPILE_MAX_INSTRUCTIONS;
		code_free(&trial);
		compiler->code = NULL;
		if (!fits)
			return err_set(
				"the model takes %zu BPF instructions, and the limit is %d; train it with --max-depth %u",
				instructions, COMPILE_MAX_INSTRUCTIONS, compiler->max_depth - 1);
	}
}

static int find_features(const struct model *model, int *place)
{
	for (size_t i = 0; i < model->features.count; i++) {
		const struct feature *feature = feature_find(model->features.name[i]);

		if (!feature)
			return err_set(
				"the model reads '%s', which the kernel does not measure; train it on captures",
				model->features.name[i]);
		place[i] = feature - features;
	}
	return 0;
}

static int compile_slot(const struct compile_slot *slot, struct code *code)
{
	struct compiler compiler = { .code = code, .slot = slot, .max_depth = TREE_MAX_DEPTH };
	size_t instructions;
	int result;

	if (!slot->model || !slot->model->stage_count) {
		emit_no_decision(code);
		return 0;
	}
	compiler.place = mem_alloc(slot->model->features.count, sizeof(*compiler.place));
	result = model_check_kernel(slot->model) ?: find_features(slot->model, compiler.place);
	if (!result) {
		instructions = emit_model(&compiler);
		if (instructions > COMPILE_MAX_INSTRUCTIONS)
			result = refuse_size(&compiler, instructions);
	}
	free(compiler.place);
	return result;
}

int compile_models(const struct compile_slot slots[2], struct code *code)
{
	size_t jump;

	*code = (struct code){ 0 };
	code_with_register(code, BPF_MOV, OPERAND_FLOW, BPF_REG_1);
	code_note(code, "the flow");
	jump = code_jump(code, BPF_JMP | BPF_JNE | BPF_K, OPERAND_FLOW, 0);
	emit_no_decision(code);
	code_land(code, jump);

	jump = code_jump(code, BPF_JMP32 | BPF_JNE | BPF_K, BPF_REG_2, 0);
	code_note(code, "the second slot, which a reload fills");
	if (compile_slot(&slots[0], code))
		return -1;
	code_land(code, jump);
	return compile_slot(&slots[1], code);
}

void *compile_object(const struct code *code, size_t *size)
{
	const void *template = standalone_bpf__elf_bytes(size);

	return splice_tree(template, size, code);
}
