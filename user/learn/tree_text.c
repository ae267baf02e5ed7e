#include "learn/tree_text.h"

#include <float.h>
#include <math.h>

#include "base/mem.h"
#include "base/text.h"

/* Inside a quoted label. Graphviz reads entities and backslash escapes there. */
static void put_label(const char *name, FILE *out)
{
	char *copy = text_make_printable(mem_string(name));

	for (const char *at = copy; *at; at++) {
		if (*at == '"' || *at == '\\')
			fputc('\\', out);
		if (*at == '&')
			fputs("&amp;", out);
		else
			fputc(*at, out);
	}
	free(copy);
}

/* With the fewest digits that give it back. */
static void put_threshold(double threshold, FILE *out)
{
	char text[32];

	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, threshold);
		if (strtod(text, NULL) == threshold)
			break;
	}
	fputs(text, out);
}

static void put_test(const struct tree_node *node, bool right, const struct learner_shape *shape,
		     FILE *out)
{
	fputs(shape->features->name[node->feature], out);
	fputs(right ? " > " : " <= ", out);
	put_threshold(node->threshold, out);
}

static double to_hundredths(double weight)
{
	return round(weight * 100) / 100;
}

/* The training weight, and after a slash how much of it the leaf gets wrong. */
static void put_evidence(const struct tree *tree, uint32_t leaf, FILE *out)
{
	struct tree_share one;
	size_t count;
	const struct tree_share *shares = tree_shares(tree, leaf, &one, &count);
	double wrong = 0;

	for (size_t i = 0; i < count; i++)
		if (shares[i].class_id != tree->node[leaf].class_id)
			wrong += shares[i].weight;
	fprintf(out, "(%.12g", to_hundredths(tree->evidence[leaf].weight));
	if (to_hundredths(wrong))
		fprintf(out, "/%.12g", to_hundredths(wrong));
	fputs(tree->node[leaf].waits ? ") waits" : ")", out);
}

char *tree_text_size(const struct tree *tree)
{
	return mem_printf("%zu node%s, %zu %s, depth %u", tree->count, tree->count > 1 ? "s" : "",
			  tree->count / 2 + 1, tree->count > 1 ? "leaves" : "leaf",
			  tree_depth(tree));
}

static void print_below(const struct tree *tree, uint32_t at, int depth,
			const struct learner_shape *shape, FILE *out)
{
	const struct tree_node *node = &tree->node[at];

	if (tree_is_leaf(tree, at)) {
		fputs(depth ? ": " : "", out);
		fputs(shape->classes->name[node->class_id], out);
		fputc(' ', out);
		put_evidence(tree, at, out);
		fputc('\n', out);
		return;
	}
	fputs(depth ? "\n" : "", out);
	for (int right = 0; right < 2; right++) {
		for (int level = 0; level < depth; level++)
			fputs("|   ", out);
		put_test(node, right, shape, out);
		print_below(tree, node->left + right, depth + 1, shape, out);
	}
}

void tree_text_print(const struct tree *tree, const struct learner_shape *shape, FILE *out)
{
	print_below(tree, 0, 0, shape, out);
}

static void graph_node(const struct tree *tree, uint32_t at, const struct learner_shape *shape,
		       size_t id, FILE *out)
{
	const struct tree_node *node = &tree->node[at];

	fprintf(out, "\t\tn%zu_%u [label=\"", id, at);
	if (tree_is_leaf(tree, at)) {
		put_label(shape->classes->name[node->class_id], out);
		fputs("\\n", out);
		put_evidence(tree, at, out);
		fprintf(out, "\", shape=box, style=%s];\n", node->waits ? "dashed" : "filled");
		return;
	}
	put_label(shape->features->name[node->feature], out);
	fputs("\"];\n", out);
	for (int right = 0; right < 2; right++) {
		fprintf(out, "\t\tn%zu_%u -> n%zu_%u [label=\"%s ", id, at, id, node->left + right,
			right ? ">" : "<=");
		put_threshold(node->threshold, out);
		fputs("\"];\n", out);
	}
}

void tree_text_graph(const struct tree *tree, const struct learner_shape *shape, size_t id,
		     const char *title, FILE *out)
{
	fprintf(out, "\tsubgraph cluster_%zu {\n\t\tlabel=\"", id);
	put_label(title, out);
	fputs("\";\n", out);
	for (uint32_t at = 0; at < tree->count; at++)
		graph_node(tree, at, shape, id, out);
	fputs("\t}\n", out);
}

void tree_text_path(const struct tree *tree, const struct learner_shape *shape, const double *row,
		    FILE *out)
{
	if (tree_is_leaf(tree, 0))
		fputs("no tests", out);
	for (uint32_t at = 0; !tree_is_leaf(tree, at);) {
		const struct tree_node *node = &tree->node[at];
		bool right = row[node->feature] > node->threshold;

		fputs(at ? " and " : "", out);
		if (isnan(row[node->feature])) {
			fputs(shape->features->name[node->feature], out);
			fputs(" is missing", out);
			return;
		}
		put_test(node, right, shape, out);
		at = node->left + right;
	}
}
