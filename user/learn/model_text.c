#include "learn/model_text.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"
#include "learn/tree_text.h"

#define CLASSES_NAMED 12

/* For the caller to free. */
static char *stage_title(const struct model *model, size_t stage)
{
	if (stage < model->stage_count)
		return mem_printf("at payload packet %u", model->stage[stage].at);
	return mem_string(stage ? "at the end of an undecided flow" : "at the end of a flow");
}

static void print_names(const char *title, const struct names *names, FILE *out)
{
	fprintf(out, "%s:", title);
	for (size_t i = 0; i < names->count; i++)
		fprintf(out, "%s %s", i ? "," : "", names->name[i]);
	fputc('\n', out);
}

/* Copies with the same numbers, even where two names come out alike. Not for names_find(). */
static struct names printable_names(const struct names *names)
{
	struct names copy = { mem_alloc(names->count, sizeof(*copy.name)), names->count };

	for (size_t i = 0; i < names->count; i++)
		copy.name[i] = text_make_printable(mem_string(names->name[i]));
	return copy;
}

void model_text_print(const struct model *model, FILE *out)
{
	struct names features = printable_names(&model->features);
	struct names classes = printable_names(&model->classes);

	fprintf(out, "learner: %s\n", model->learner->name);
	print_names("classes", &classes, out);
	print_names("features", &features, out);
	fprintf(out, "metering: --timeout %.15g --offload %s%s\n",
		(double)model->metering.timeout_us / US_PER_SECOND,
		model->metering.keep_offload ? "keep" : "split",
		model->metering.decap ? " --decap" : "");
	if (model->unknown_below)
		fprintf(out, "unknown: below a confidence of %.4f\n", model->unknown_below);
	for (size_t stage = 0; stage <= model->stage_count; stage++) {
		char *title = stage_title(model, stage);

		if (model->stage_count)
			fprintf(out, "\n== %s ==\n", title);
		fputc('\n', out);
		model->learner->describe(model_state(model, stage),
					 &(struct learner_shape){ &features, &classes }, out);
		free(title);
	}
	names_free(&features);
	names_free(&classes);
}

static void note_undecided_classes(const struct model *model)
{
	bool *decided = mem_alloc(model->classes.count, sizeof(*decided));
	size_t size, count = 0;
	char *list = NULL;
	FILE *out = mem_stream(&list, &size);

	for (size_t stage = 0; stage < model->stage_count; stage++) {
		const struct tree *tree = model_tree(model, stage);

		for (uint32_t at = 0; at < tree->count; at++)
			decided[tree->node[at].class_id] |=
				tree_is_leaf(tree, at) && !tree->node[at].waits;
	}
	for (size_t c = 0; c < model->classes.count; c++)
		if (!decided[c] && count++ <= CLASSES_NAMED)
			fprintf(out, "%s%s", count > 1 ? ", " : "",
				count > CLASSES_NAMED ? "..." : model->classes.name[c]);
	fclose(out);
	if (count)
		err_note(
			"warning: no stage decides, and so no kernel policy can act on: %s; record more, or change --at",
			list);
	free(list);
	free(decided);
}

void model_text_note(const struct model *model)
{
	if (model->unknown_below)
		err_note("below a confidence of %.4f the answer is " MODEL_UNKNOWN_NAME,
			 model->unknown_below);
	for (size_t stage = 0; model_tree(model, 0) && stage <= model->stage_count; stage++) {
		char *title = stage_title(model, stage);
		char *size = tree_text_size(model_tree(model, stage));

		err_note("the tree%s%s has %s", model->stage_count ? " " : "",
			 model->stage_count ? title : "", size);
		free(size);
		free(title);
	}
	if (model->stage_count && model_tree(model, 0))
		note_undecided_classes(model);
}

void model_text_graph(const struct model *model, FILE *out)
{
	const struct learner_shape shape = model_shape(model);

	fputs("digraph model {\n", out);
	for (size_t stage = 0; stage <= model->stage_count; stage++) {
		char *title = stage_title(model, stage);

		tree_text_graph(model_tree(model, stage), &shape, stage, title, out);
		free(title);
	}
	fputs("}\n", out);
}

char *model_text_explain(const struct model *model, size_t stage, const double *row)
{
	const struct learner_shape shape = model_shape(model);
	char *text = NULL;
	size_t size;
	FILE *out = mem_stream(&text, &size);

	if (stage < model->stage_count)
		fprintf(out, "at payload packet %u: ", model->stage[stage].at);
	model->learner->explain(model_state(model, stage), &shape, row, out);
	fclose(out);
	return text;
}
