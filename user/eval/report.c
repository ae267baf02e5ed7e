#include "eval/report.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/progress.h"

#define MATRIX_MAX_CLASSES 30 /* more do not fit a screen */
#define LISTED_CONFUSIONS 30
#define JSON_DIGITS 12

static int write_text(int fd, const char *text)
{
	return dprintf(fd, "%s", text) < 0 ? err_set("cannot write the output: %m") : 0;
}

static int write_json(const struct report *report, int fd)
{
	int result = 0;

	for (size_t i = 0; !result && i < report->count; i++) {
		json_t *root = report_json(report, &report->entry[i]);
		char *text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(JSON_DIGITS));

		result = write_text(fd, text) ?: write_text(fd, "\n");
		free(text);
		json_decref(root);
	}
	return result;
}

static int write_method(const struct report *report, int fd)
{
	uint64_t rows = report->entry->score.rows;
	char *method = !report->folds ? mem_printf("%" PRIu64 " test rows", rows)
				      : mem_printf("%" PRIu64 " rows in %u %s", rows, report->folds,
						   report->by_capture ? "folds of whole captures"
								      : "stratified folds");
	char *line = !report->trained
			     ? mem_printf("%s\n\n", method)
			     : mem_printf("%s; %zu (%.1f%%) have an exact twin in training\n\n",
					  method, report->twins, 100.0 * report->twins / rows);
	int result = write_text(fd, line);

	free(line);
	free(method);
	return result;
}

static void put_if(struct sheet *sheet, bool known, double value)
{
	if (known)
		sheet_real(sheet, value);
	else
		sheet_missing(sheet);
}

static int write_learners(const struct report *report, enum sheet_format format, int fd)
{
	bool for_people = format == SHEET_TABLE;
	const struct sheet_column columns[] = {
		{ "learner", SHEET_TEXT },
		{ "accuracy", SHEET_SHARE },
		{ "macro_f1", SHEET_NUMBER },
		{ "coverage", SHEET_SHARE },
		{ "answered_accuracy", SHEET_SHARE },
		for_people ? (struct sheet_column){ "train_time", SHEET_MICROSECONDS }
			   : (struct sheet_column){ "train_seconds", SHEET_NUMBER },
		{ "flows_per_second", SHEET_NUMBER },
		{ "rows", SHEET_NUMBER },
		{ "twins", SHEET_NUMBER },
	};
	struct sheet *sheet = sheet_open(fd, format, columns, ARRAY_SIZE(columns) - 2 * for_people);

	for (size_t i = 0; i < report->count; i++) {
		const struct score *score = &report->entry[i].score;
		double train_us = round(report_train_seconds(score) * US_PER_SECOND);

		sheet_text(sheet, report->entry[i].learner);
		sheet_real(sheet, score_accuracy(score));
		sheet_real(sheet, score_macro(score).f1);
		sheet_real(sheet, score_coverage(score));
		sheet_real(sheet, score_answered_accuracy(score));
		put_if(sheet, report->trained, for_people ? train_us : train_us / US_PER_SECOND);
		sheet_unsigned(sheet, report_rows_per_second(score));
		if (!for_people) {
			sheet_unsigned(sheet, score->rows);
			put_if(sheet, report->trained, report->twins);
		}
	}
	return sheet_close(sheet);
}

static int write_stages(const struct report *report, const struct score *score, int fd)
{
	static const struct sheet_column columns[] = {
		{ "stage", SHEET_TEXT },
		{ "flows", SHEET_NUMBER },
		{ "decided", SHEET_SHARE },
		{ "accuracy", SHEET_SHARE },
	};
	struct sheet *sheet = sheet_open(fd, SHEET_TABLE, columns, ARRAY_SIZE(columns));

	for (size_t s = 0; s <= report->stage_count; s++) {
		const struct score_stage *stage = &score->stage[s];
		char *name = s < report->stage_count ? mem_printf("packet %u", report->at[s])
						     : mem_string("end of flow");

		sheet_text(sheet, name);
		sheet_unsigned(sheet, stage->decided);
		sheet_real(sheet, (double)stage->decided / score->rows);
		put_if(sheet, stage->decided, (double)stage->right / MAX(stage->decided, 1));
		free(name);
	}
	return sheet_close(sheet);
}

static int write_classes(const struct report *report, const struct score *score, int fd)
{
	static const struct sheet_column columns[] = {
		{ "class", SHEET_TEXT },   { "flows", SHEET_NUMBER }, { "precision", SHEET_SHARE },
		{ "recall", SHEET_SHARE }, { "f1", SHEET_NUMBER },
	};
	struct sheet *sheet = sheet_open(fd, SHEET_TABLE, columns, ARRAY_SIZE(columns));

	for (size_t c = 0; c < score->classes; c++) {
		struct score_class one = score_of_class(score, c);

		sheet_text(sheet, report->classes->name[c]);
		sheet_unsigned(sheet, one.rows);
		put_if(sheet, one.answers, one.precision);
		put_if(sheet, one.rows, one.recall);
		put_if(sheet, one.rows, one.f1);
	}
	return sheet_close(sheet);
}

/* The answers that the matrix has columns for: the classes, and `unknown` if it was given. */
static size_t count_answers(const struct score *score)
{
	return score->classes + (score->unknown && score->unknown_class == MODEL_UNKNOWN);
}

static const char *answer_name(const struct report *report, size_t column)
{
	return column < report->classes->count ? report->classes->name[column] : MODEL_UNKNOWN_NAME;
}

static int write_matrix(const struct report *report, const struct score *score, int fd)
{
	struct sheet_column columns[MATRIX_MAX_CLASSES + 2] = { { "truth \\ answer", SHEET_TEXT } };
	size_t answers = count_answers(score);
	struct sheet *sheet;

	for (size_t a = 0; a < answers; a++)
		columns[a + 1] = (struct sheet_column){ answer_name(report, a), SHEET_NUMBER };
	sheet = sheet_open(fd, SHEET_TABLE, columns, answers + 1);
	for (size_t truth = 0; truth < score->classes; truth++) {
		sheet_text(sheet, report->classes->name[truth]);
		for (size_t a = 0; a < answers; a++)
			sheet_unsigned(sheet, score->confusion[truth * (score->classes + 1) + a]);
	}
	return sheet_close(sheet);
}

static int write_worst_confusions(const struct report *report, const struct score *score, int fd)
{
	static const struct sheet_column columns[] = {
		{ "truth", SHEET_TEXT },
		{ "commonest wrong answers", SHEET_TEXT },
		{ "flows", SHEET_NUMBER },
	};
	struct sheet *sheet = sheet_open(fd, SHEET_TABLE, columns, ARRAY_SIZE(columns));
	size_t width = score->classes + 1, cells = score->classes * width;
	uint64_t *left = mem_copy(score->confusion, cells, sizeof(*left));

	for (size_t c = 0; c < score->classes; c++)
		left[c * width + c] = 0;
	for (int listed = 0; listed < LISTED_CONFUSIONS; listed++) {
		size_t worst = 0;

		for (size_t at = 0; at < cells; at++)
			worst = left[at] > left[worst] ? at : worst;
		if (!left[worst])
			break;
		sheet_text(sheet, report->classes->name[worst / width]);
		sheet_text(sheet, answer_name(report, worst % width));
		sheet_unsigned(sheet, left[worst]);
		left[worst] = 0;
	}
	free(left);
	return sheet_close(sheet);
}

static int write_details(const struct report *report, const struct report_entry *entry, bool all,
			 int fd)
{
	const struct score *score = &entry->score;
	char *title = mem_printf("\n== %s ==\n", entry->learner);
	int result = report->count > 1 ? write_text(fd, title) : 0;

	free(title);
	if (result ||
	    (report->stage_count && (write_text(fd, "\n") || write_stages(report, score, fd))))
		return -1;
	if (!all)
		return 0;
	if (write_text(fd, "\n") || write_classes(report, score, fd) || write_text(fd, "\n"))
		return -1;
	return score->classes <= MATRIX_MAX_CLASSES ? write_matrix(report, score, fd)
						    : write_worst_confusions(report, score, fd);
}

int report_write(const struct report *report, enum sheet_format format, bool details, int fd)
{
	progress_clear();
	if (format == SHEET_JSON)
		return write_json(report, fd);
	if (format != SHEET_TABLE)
		return write_learners(report, format, fd);
	if (write_method(report, fd) || write_learners(report, format, fd))
		return -1;
	for (size_t i = 0; (details || report->stage_count) && i < report->count; i++)
		if (write_details(report, &report->entry[i], details, fd))
			return -1;
	return 0;
}
