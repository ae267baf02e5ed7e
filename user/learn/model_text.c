#include "learn/model_text.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"
#include "learn/tree_text.h"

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
	tree_text_path(model_tree(model, stage), &shape, row, out);
	fclose(out);
	return text;
}
