#include "learn/blocks.h"

#include <sys/param.h>

#include "base/mem.h"
#include "learn/vector.h"

/* Room for the scores, the block and the scratch lines, in that order. */
static float *make_room(const struct blocks *model, size_t count)
{
	size_t lines = model->classes + model->scaler.features + 1 + model->scratch_lines;

	return mem_alloc_aligned(lines, vector_width(MIN(count, SCALER_BLOCK)) * sizeof(float));
}

/* Leaves a line of probabilities for each class at the start of `room`, and returns its width. */
static size_t predict_block(const struct blocks *model, const double *rows, size_t count,
			    float *room)
{
	size_t width = vector_width(count);
	float *block = room + model->classes * width;

	scaler_apply(&model->scaler, rows, count, block);
	model->score(model, block, width, block + (model->scaler.features + 1) * width, room);
	vector_normalise(room, model->classes, width);
	return width;
}

void blocks_predict(const void *state, const double *rows, size_t count, float *probabilities)
{
	const struct blocks *model = state;
	float *room = make_room(model, count);

	for (size_t first = 0; first < count; first += SCALER_BLOCK) {
		size_t some = MIN(SCALER_BLOCK, count - first);
		size_t width =
			predict_block(model, rows + first * model->scaler.features, some, room);

		for (size_t i = 0; i < some; i++)
			for (size_t c = 0; c < model->classes; c++)
				*probabilities++ = room[c * width + i];
	}
	free(room);
}

void blocks_answer(const void *state, const double *rows, size_t count,
		   struct learner_answer *answers)
{
	const struct blocks *model = state;
	float *room = make_room(model, count);
	int32_t likeliest[SCALER_BLOCK];
	float confidence[SCALER_BLOCK];

	for (size_t first = 0; first < count; first += SCALER_BLOCK) {
		size_t some = MIN(SCALER_BLOCK, count - first);
		size_t width =
			predict_block(model, rows + first * model->scaler.features, some, room);

		vector_greatest(confidence, likeliest, room, model->classes, width);
		for (size_t i = 0; i < some; i++)
			*answers++ = (struct learner_answer){ likeliest[i], confidence[i] };
	}
	free(room);
}

void blocks_describe_sum(const float *weights, size_t step, size_t count, const struct names *names,
			 FILE *out)
{
	fprintf(out, " %.4g", weights[count * step]);
	for (size_t i = 0; i < count; i++) {
		if (names)
			fprintf(out, " %+.4g %s", weights[i * step], names->name[i]);
		else
			fprintf(out, " %+.4g unit%zu", weights[i * step], i + 1);
	}
	fputc('\n', out);
}
