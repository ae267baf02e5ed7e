#include "cli/recipe.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "cli/common.h"
#include "cli/selection.h"
#include "eval/staged.h"

#define MAX_UNKNOWN_COST 0.5
#define MAX_BLUR 0.3 /* more could turn a size around */

static struct recipe given = {
	.stage_accuracy = RECIPE_STAGE_ACCURACY,
	.stage_support = RECIPE_STAGE_SUPPORT,
};
static struct option_words params;
static const char *max_depth;
static uint32_t per_class;
static double blur = -1; /* until it is given */
static bool paper;

static int parse_preset(const char *text, void *target)
{
	int choice = text_parse_choice(text, (const char *const[]){ "default", "paper", NULL });

	paper = choice == 1;
	return choice < 0 ? -1 : 0;
}

static int add_stage(const char *text)
{
	uint64_t at;

	if (text_parse_whole(text, 1, FLOW_EARLY_SEGMENTS, &at))
		return -1;
	if (given.stage_count && at <= given.at[given.stage_count - 1])
		return err_misuse("each stage must be later than the one before, as in 2,4,8");
	given.at[given.stage_count++] = at;
	return 0;
}

static int parse_stages(const char *text, void *target)
{
	char *copy = mem_string(text), *rest = copy;
	int result = 0;

	given.stage_count = 0;
	while (!result && rest)
		result = add_stage(strsep(&rest, ","));
	free(copy);
	return result;
}

static int parse_unknown(const char *text, void *target)
{
	given.unknown_cost = given.unknown_cost ?: RECIPE_UNKNOWN_COST;
	return text ? text_parse_real(text, 1e-9, MAX_UNKNOWN_COST, &given.unknown_cost) : 0;
}

static int parse_blur(const char *text, void *target)
{
	return text_parse_real(text, 0, MAX_BLUR, &blur);
}

const struct option_row recipe_basic_options[] = {
	{ "param", "NAME=VALUE", "set a parameter of the learner; repeats", option_append,
	  &params },
	{ "preset", "default|paper", "start from the best settings, or from the paper's",
	  parse_preset },
	{ "per-class", "N", "use a random sample of at most N rows a class", option_count,
	  &per_class },
	{ NULL },
};

const struct option_row recipe_options[] = {
	{ "max-depth", "D", "the most tests on a path of a tree; with --at, of a stage",
	  option_text, &max_depth },
	{ "at", "N[,N]...",
	  "judge each flow at its Nth packet with payload; several\n"
	  "make a cascade, whose stages wait when in doubt",
	  parse_stages },
	{ "stage-accuracy", "P", "held-out accuracy for a leaf to decide early (default 0.97)",
	  option_fraction, &given.stage_accuracy },
	{ "stage-support", "N", "training flows that it needs for that (default 5)", option_count,
	  &given.stage_support },
	{ "blur", "SHARE",
	  "also train on copies of flows whose sizes are off by about\nthis much (default: 0.01 for a forest, else 0)",
	  parse_blur },
	{ "unknown", NULL, "answer 'unknown' below a confidence set on held-out rows",
	  parse_unknown },
	{ "unknown-cost", "SHARE", "the same, giving up this share of right answers (0.02)",
	  parse_unknown },
	{ NULL },
};

bool recipe_is_paper(void)
{
	return paper;
}

uint32_t recipe_per_class(void)
{
	return per_class;
}

const char *recipe_option_given(void)
{
	const struct {
		bool given;
		const char *name;
	} options[] = {
		{ params.count, "--param" },	     { paper, "--preset" },
		{ max_depth, "--max-depth" },	     { given.stage_count, "--at" },
		{ given.unknown_cost, "--unknown" }, { blur >= 0, "--blur" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (options[i].given)
			return options[i].name;
	return selection_option_given();
}

/* If no learner has the parameter, the first one's refusal says so. */
static int set_param(struct recipe *recipes, size_t count, const char *assignment)
{
	bool taken = false;

	for (size_t i = 0; i < count; i++) {
		if (learner_find_param(recipes[i].setup.learner, assignment) < 0)
			continue;
		if (learner_set(&recipes[i].setup, assignment))
			return -1;
		taken = true;
	}
	return taken ? 0 : learner_set(&recipes->setup, assignment);
}

static int set_params(struct recipe *recipes, size_t count)
{
	char *assignment;
	int result;

	for (size_t i = 0; i < params.count; i++)
		if (set_param(recipes, count, params.word[i]))
			return err_prefix("--param");
	if (!max_depth)
		return 0;
	assignment = mem_printf("max-depth=%s", max_depth);
	result = set_param(recipes, count, assignment) ? err_prefix("--max-depth") : 0;
	free(assignment);
	return result;
}

static int add_recipe(struct recipe **recipes, size_t *count, const struct learner *learner)
{
	if (!learner)
		return err_prefix("--algo");
	if (given.stage_count > 1 && learner != &c45_learner)
		return err_misuse("a cascade is made of c45 trees; give %s a single --at N",
				  learner->name);
	*recipes = mem_resize(*recipes, *count + 1, sizeof(**recipes));
	(*recipes)[*count] = given;
	(*recipes)[*count].blur = blur >= 0		       ? blur
				  : learner == &forest_learner ? RECIPE_FOREST_BLUR
							       : 0;
	(*recipes)[(*count)++].setup = learner_defaults(learner, paper, common.seed);
	return 0;
}

struct recipe *recipe_from_options(const char *names, const struct input *input, size_t *count)
{
	char *copy = mem_string(names), *rest = strcmp(names, "all") != 0 ? copy : NULL;
	struct recipe *recipes = NULL;
	int result = selection_apply(&given);

	*count = 0;
	given.metering = (struct model_metering){ input->meter.timeout_us,
						  input->meter.keep_offload, input->meter.decap };
	for (size_t i = 0; !result && !rest && learners[i]; i++)
		result = add_recipe(&recipes, count, learners[i]);
	while (!result && rest)
		result = add_recipe(&recipes, count, learner_find(strsep(&rest, ",")));
	free(copy);
	if (!result && recipes && !set_params(recipes, *count))
		return recipes;
	free(recipes);
	return NULL;
}

int recipe_one_from_options(const char *name, const struct input *input, struct recipe *recipe)
{
	size_t count;
	struct recipe *recipes = recipe_from_options(name, input, &count);

	if (!recipes)
		return -1;
	*recipe = *recipes;
	free(recipes);
	return count == 1 ? 0
			  : err_misuse("--algo: name one learner; 'flowbpf eval' compares several");
}

int recipe_load_input(const struct recipe *recipe, const struct input *input,
		      struct input_data *loaded)
{
	const struct input_request request = { .stages = recipe->at,
					       .stage_count = recipe->stage_count };

	if (input_load(input, &request, loaded))
		return -1;
	recipe_sample(loaded);
	return 0;
}

void recipe_sample(struct input_data *loaded)
{
	if (per_class)
		staged_sample(loaded, per_class, common.seed);
}
