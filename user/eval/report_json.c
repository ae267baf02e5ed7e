#include <string.h>

#include "base/mem.h"
#include "eval/report.h"
#include "learn/saved.h"
#include "output/quote.h"

/* Whatever bytes the name has. */
static json_t *name_json(const char *name)
{
	char *quoted = mem_alloc(quote_room(strlen(name)), 1);
	json_t *text = json_loadb(quoted, quote_json(quoted, name) - quoted, JSON_DECODE_ANY, NULL);

	free(quoted);
	return text;
}

static json_t *classes_json(const struct report *report, const struct score *score)
{
	json_t *classes = json_array();

	for (size_t c = 0; c < score->classes; c++) {
		struct score_class one = score_of_class(score, c);

		json_array_append_new(
			classes,
			json_pack("{so sI sf sf sf sI}", "class",
				  name_json(report->classes->name[c]), "rows", (json_int_t)one.rows,
				  "precision", one.precision, "recall", one.recall, "f1", one.f1,
				  "unknown",
				  (json_int_t)score_count(score, c, score->unknown_class)));
	}
	return classes;
}

static json_t *confusion_json(const struct score *score)
{
	json_t *matrix = json_array();

	for (size_t truth = 0; truth < score->classes; truth++) {
		json_t *line = json_array();

		for (size_t answer = 0; answer < score->classes; answer++)
			json_array_append_new(line,
					      json_integer(score_count(score, truth, answer)));
		json_array_append_new(matrix, line);
	}
	return matrix;
}

static json_t *stages_json(const struct report *report, const struct score *score)
{
	json_t *stages = json_array();

	for (size_t s = 0; report->stage_count && s <= report->stage_count; s++) {
		const struct score_stage *stage = &score->stage[s];
		json_t *at = s < report->stage_count ? json_integer(report->at[s]) : json_null();
		json_t *accuracy = stage->decided ? json_real((double)stage->right / stage->decided)
						  : json_null();

		json_array_append_new(stages, json_pack("{so sI sf so}", "at", at, "rows",
							(json_int_t)stage->decided, "share",
							(double)stage->decided / score->rows,
							"accuracy", accuracy));
	}
	return stages;
}

json_t *report_json(const struct report *report, const struct report_entry *entry)
{
	const struct score *score = &entry->score;
	json_t *root = json_pack("{ss}", "learner", entry->learner);

	saved_put_int(root, "rows", score->rows);
	json_object_set_new(root, "accuracy", json_real(score_accuracy(score)));
	json_object_set_new(root, "macro_f1", json_real(score_macro(score).f1));
	json_object_set_new(root, "coverage", json_real(score_coverage(score)));
	json_object_set_new(root, "answered_accuracy", json_real(score_answered_accuracy(score)));
	json_object_set_new(root, "train_seconds",
			    report->trained ? json_real(report_train_seconds(score)) : json_null());
	saved_put_int(root, "flows_per_second", report_rows_per_second(score));
	json_object_set_new(root, "twins",
			    report->trained ? json_integer(report->twins) : json_null());
	json_object_set_new(root, "folds",
			    report->folds ? json_integer(report->folds) : json_null());
	json_object_set_new(root, "by_capture", json_boolean(report->by_capture));
	json_object_set_new(root, "stages", stages_json(report, score));
	json_object_set_new(root, "classes", classes_json(report, score));
	json_object_set_new(root, "confusion", confusion_json(score));
	return root;
}
