#include "classify/files.h"

#include "base/mem.h"
#include "classify/classifier.h"
#include "export/listing.h"
#include "learn/model_text.h"
#include "meter/feature.h"

#define EXPLANATION "explanation"

struct job {
	const struct model *model;
	const struct input *input;
	const struct files_output *output;
	struct summary *summary;
	struct names classes; /* every answer that the model can give */

	/* For captures. */
	struct classifier *classifier;
	char *why; /* the latest explanation */
	struct record_answer *answers;
	size_t capacity;
};

static void classify_records(void *context, const struct record *records, size_t count)
{
	struct job *job = context;

	mem_reserve(job->answers, job->capacity, count);
	classifier_run(job->classifier, records, count, job->answers);
	summary_add_records(job->summary, records, job->answers, count);
}

static void annotate_record(void *context, const struct record *record, size_t index,
			    struct rows_notes *notes)
{
	struct job *job = context;

	notes->answer = job->answers[index];
	if (job->output->explain) {
		free(job->why);
		job->why = classifier_explain(job->classifier, record);
		notes->extra = (const char *const *)&job->why;
	}
}

static int meter_captures(struct job *job, const struct capture_list *captures,
			  const struct names *columns)
{
	const struct rows_layout layout = {
		.format = job->output->format,
		.features = columns,
		.answer = true,
		.classes = &job->classes,
		.extra = job->output->explain ? (const char *const[]){ EXPLANATION, NULL } : NULL,
	};
	struct listing listing = {
		captures,	 job->input->meter,  layout,
		job->output->fd, job->output->ipfix, { classify_records, annotate_record, job }
	};
	uint32_t stages[FLOW_EARLY_SEGMENTS];

	listing.meter.stages = stages;
	listing.meter.stage_count = model_list_stages(job->model, stages);
	return listing_write(&listing);
}

static int classify_captures(struct job *job)
{
	struct capture_list captures = { 0 };
	struct names columns = { 0 };
	int result = -1;

	job->classifier = classifier_new(job->model);
	if (job->classifier && !input_list_captures(job->input, &captures) &&
	    !(job->input->features && feature_expand(job->input->features, &columns)))
		result = meter_captures(job, &captures, &columns);
	names_free(&columns);
	capture_list_free(&captures);
	classifier_free(job->classifier);
	free(job->answers);
	free(job->why);
	return result;
}

static int write_answers(const struct job *job, const struct dataset *data,
			 const struct model_answer *answers)
{
	const struct sheet_column columns[] = {
		{ "row", SHEET_NUMBER },
		{ "class", SHEET_TEXT, &job->classes },
		{ "confidence", SHEET_SHARE },
		{ EXPLANATION, SHEET_TEXT },
	};
	struct sheet *sheet = sheet_open(job->output->fd, job->output->format, columns,
					 ARRAY_SIZE(columns) - !job->output->explain);

	for (size_t row = 0; row < data->rows && !sheet_check(sheet); row++) {
		const char *name = model_class_name(job->model, answers[row].class_id);

		summary_add(job->summary, name, 1, 0);
		sheet_unsigned(sheet, row + 1);
		sheet_text(sheet, name);
		sheet_real(sheet, answers[row].confidence);
		if (job->output->explain) {
			char *why = model_text_explain(job->model, answers[row].stage,
						       dataset_row(data, row));

			sheet_text(sheet, why);
			free(why);
		}
	}
	return sheet_close(sheet);
}

static int classify_tables(const struct job *job)
{
	const struct input_request request = { .features = &job->model->features,
					       .every_row = true };
	struct model_answer *answers;
	struct input_data loaded;
	int result;

	if (input_load(job->input, &request, &loaded))
		return -1;
	answers = mem_resize(NULL, loaded.data.rows, sizeof(*answers));
	model_ask(job->model, job->model->stage_count, loaded.data.values, loaded.data.rows,
		  answers);
	result = write_answers(job, &loaded.data, answers);
	free(answers);
	input_data_free(&loaded);
	return result;
}

int files_classify(const struct model *model, const struct input *input,
		   const struct files_output *output, struct summary *summary)
{
	struct job job = { model, input, output, summary };
	int result;

	if (output->explain && !model->learner->explain)
		return err_set(
			"--explain follows a tree, and a %s model has none; train with --algo c45 or forest",
			model->learner->name);
	names_add_all(&job.classes, &model->classes);
	if (model->unknown_below)
		names_add(&job.classes, MODEL_UNKNOWN_NAME);
	result = input->table_count ? classify_tables(&job) : classify_captures(&job);
	names_free(&job.classes);
	return result;
}
