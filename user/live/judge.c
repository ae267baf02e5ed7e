#include "live/judge.h"

#include "base/file.h"
#include "base/mem.h"

struct judge *judge_open(int model_fd, const char *model_name)
{
	struct judge *judge = mem_alloc(1, sizeof(*judge));
	size_t size;
	char *text;

	if (model_fd < 0)
		return judge;
	text = file_read_all(model_fd, MODEL_MAX_BYTES, &size);
	judge->model = text ? model_parse(text, size, model_name) : NULL;
	free(text);
	judge->classifier = judge->model ? classifier_new(judge->model) : NULL;
	if (judge->classifier)
		return judge;
	judge_close(judge);
	return NULL;
}

void judge_close(struct judge *judge)
{
	if (!judge)
		return;
	classifier_free(judge->classifier);
	model_free(judge->model);
	free(judge);
}

static const struct policy_action *action_of(const struct judge *judge, const struct flow *flow)
{
	return &judge->policy.action[flow->verdict.class_id % POLICY_MAX_CLASSES];
}

bool judge_has_verdict(const struct judge *judge, const struct flow *flow)
{
	return action_of(judge, flow)->in_model;
}

/* Worked out afresh: a flow that has been silent since a reload still holds the old outcome. */
enum policy_outcome judge_outcome(const struct judge *judge, const struct record *record)
{
	return policy_outcome(&judge->policy, action_of(judge, &record->flow), &record->key,
			      &record->flow);
}

void judge_run(const struct judge *judge, const struct store *store, const struct record *records,
	       size_t count, struct record_answer *answers)
{
	size_t undecided = 0;

	for (size_t i = 0; i < count; i++) {
		answers[i] = (struct record_answer){ 0 };
		undecided += !judge_has_verdict(judge, &records[i].flow);
	}
	/* One batch is quicker than picking out the undecided. */
	if (undecided && judge->classifier)
		classifier_run(judge->classifier, records, count, answers);
	for (size_t i = 0; undecided < count && i < count; i++) {
		const struct flow *flow = &records[i].flow;

		if (judge_has_verdict(judge, flow) && flow->verdict.class_id < store->classes.count)
			answers[i] =
				(struct record_answer){ store->classes.name[flow->verdict.class_id],
							(float)flow->confidence / FLOW_CERTAIN };
	}
}
