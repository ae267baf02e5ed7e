#include "eval/score.h"

#include "base/mem.h"

static double ratio(double part, double whole)
{
	return whole ? part / whole : 0;
}

static uint64_t *cell(const struct score *score, int32_t truth, int32_t answer)
{
	size_t column = answer == MODEL_UNKNOWN ? score->classes : (size_t)answer;

	return &score->confusion[truth * (score->classes + 1) + column];
}

void score_init(struct score *score, const struct names *classes)
{
	int unknown_class = names_find(classes, MODEL_UNKNOWN_NAME);

	*score = (struct score){
		.classes = classes->count,
		.confusion = mem_alloc(classes->count * (classes->count + 1), sizeof(uint64_t)),
		.unknown_class = unknown_class < 0 ? MODEL_UNKNOWN : unknown_class,
	};
}

void score_free(struct score *score)
{
	free(score->confusion);
	score->confusion = NULL;
}

void score_add(struct score *score, int32_t truth, const struct model_answer *answer)
{
	int32_t given = answer->class_id == MODEL_UNKNOWN ? score->unknown_class : answer->class_id;
	bool right = given == truth, unknown = given == score->unknown_class;

	++*cell(score, truth, given);
	score->rows++;
	score->right += right;
	score->unknown += unknown;
	score->right_unknown += right && unknown;
	score->stage[answer->stage].decided++;
	score->stage[answer->stage].right += right;
}

uint64_t score_count(const struct score *score, int32_t truth, int32_t answer)
{
	return *cell(score, truth, answer);
}

struct score_class score_of_class(const struct score *score, int32_t class_id)
{
	struct score_class measures = { .rows = score_count(score, class_id, MODEL_UNKNOWN) };
	uint64_t right = score_count(score, class_id, class_id);

	for (size_t other = 0; other < score->classes; other++) {
		measures.rows += score_count(score, class_id, other);
		measures.answers += score_count(score, other, class_id);
	}
	measures.precision = ratio(right, measures.answers);
	measures.recall = ratio(right, measures.rows);
	measures.f1 = ratio(2 * right, measures.rows + measures.answers);
	return measures;
}

struct score_class score_macro(const struct score *score)
{
	struct score_class mean = { score->rows, score->rows - score->unknown };
	size_t present = 0;

	for (size_t c = 0; c < score->classes; c++) {
		struct score_class one = score_of_class(score, c);

		present += one.rows > 0;
		mean.precision += one.precision;
		mean.recall += one.recall;
		mean.f1 += one.f1;
	}
	mean.precision = ratio(mean.precision, present);
	mean.recall = ratio(mean.recall, present);
	mean.f1 = ratio(mean.f1, present);
	return mean;
}

double score_accuracy(const struct score *score)
{
	return ratio(score->right, score->rows);
}

double score_coverage(const struct score *score)
{
	return ratio(score->rows - score->unknown, score->rows);
}

double score_answered_accuracy(const struct score *score)
{
	return ratio(score->right - score->right_unknown, score->rows - score->unknown);
}
