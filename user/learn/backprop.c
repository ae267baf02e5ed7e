#include "learn/backprop.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/progress.h"
#include "base/rng.h"
#include "learn/vector.h"

/* Here the lanes of a vector are units, so a batch may have any number of rows. */
struct layer {
	size_t inputs; /* with the constant 1 */
	size_t units;
	size_t width;
	/* A row for each input. */
	float *weights;
	float *velocity;
	float *gradient;
	/* A row for each row of the batch. */
	float *output;
	float *error; /* the loss's derivative by each unit's sum */
};

struct network {
	const struct backprop_settings *settings;
	const struct points *points;
	struct layer hidden; /* the column after its units holds the next layer's constant 1 */
	struct layer last;
	float *batch;
	float *backward; /* the last layer's weights, transposed, without the biases */
};

static void layer_init(struct layer *layer, size_t inputs, size_t units, size_t width, size_t batch,
		       struct rng *rng)
{
	float *room = mem_alloc_aligned(3 * inputs + 2 * batch, width * sizeof(*room));
	double limit = 1 / sqrt(inputs);

	*layer = (struct layer){ inputs, units, width, .weights = room };
	layer->velocity = layer->weights + inputs * width;
	layer->gradient = layer->velocity + inputs * width;
	layer->output = layer->gradient + inputs * width;
	layer->error = layer->output + batch * width;
	for (size_t i = 0; i < inputs; i++)
		for (size_t unit = 0; unit < units; unit++)
			layer->weights[i * width + unit] = (2 * rng_real(rng) - 1) * limit;
}

/* Frees the layer, and returns its weights without the padding. */
static float *layer_finish(struct layer *layer)
{
	float *weights = mem_alloc(layer->inputs, layer->units * sizeof(*weights));

	for (size_t i = 0; i < layer->inputs; i++)
		memcpy(weights + i * layer->units, layer->weights + i * layer->width,
		       layer->units * sizeof(*weights));
	free(layer->weights);
	return weights;
}

/* `in` has `count` rows, `step` apart. */
static void layer_forward(struct layer *layer, const float *in, size_t step, size_t count)
{
	vector_product(layer->output, (struct vector_view){ in, count, layer->inputs, step, 1 },
		       layer->weights, layer->width);
	vector_sigmoid(layer->output, count * layer->width);
}

static void layer_learn(struct layer *layer, const float *in, size_t step, size_t count, float rate,
			float momentum)
{
	vector_product(layer->gradient, vector_transposed(in, count, layer->inputs, step),
		       layer->error, layer->width);
	vector_descend(layer->weights, layer->velocity, layer->gradient,
		       layer->inputs * layer->width, rate, momentum);
}

static void forward(struct network *net, const uint32_t *shown, size_t count)
{
	struct layer *hidden = &net->hidden;

	for (size_t i = 0; i < count; i++)
		memcpy(net->batch + i * hidden->inputs, points_at(net->points, shown[i]),
		       hidden->inputs * sizeof(float));
	layer_forward(hidden, net->batch, hidden->inputs, count);
	for (size_t i = 0; i < count; i++)
		hidden->output[i * hidden->width + hidden->units] = 1;
	layer_forward(&net->last, hidden->output, hidden->width, count);
}

static void backward(struct network *net, const uint32_t *shown, size_t count)
{
	struct layer *hidden = &net->hidden, *last = &net->last;

	memcpy(last->error, last->output, count * last->width * sizeof(float));
	for (size_t i = 0; i < count; i++)
		last->error[i * last->width + net->points->label[shown[i]]] -= 1;
	if (!net->settings->entropy)
		vector_sigmoid_slope(last->error, last->output, count * last->width);

	for (size_t c = 0; c < last->units; c++)
		for (size_t unit = 0; unit < hidden->units; unit++)
			net->backward[c * hidden->width + unit] =
				last->weights[unit * last->width + c];
	vector_product(hidden->error,
		       (struct vector_view){ last->error, count, last->units, last->width, 1 },
		       net->backward, hidden->width);
	vector_sigmoid_slope(hidden->error, hidden->output, count * hidden->width);
}

static void step(struct network *net, const uint32_t *shown, size_t count, float rate)
{
	float momentum = net->settings->momentum;

	forward(net, shown, count);
	backward(net, shown, count);
	rate /= net->settings->batch;
	layer_learn(&net->last, net->hidden.output, net->hidden.width, count, rate, momentum);
	layer_learn(&net->hidden, net->batch, net->hidden.inputs, count, rate, momentum);
}

/* Systematic sampling: where rows weigh the same, each is drawn exactly once. */
static void draw_epoch(const struct points *points, struct rng *rng, uint32_t *shown)
{
	double spacing = points->total_weight / points->rows;
	double offset = rng_real(rng), reached = points->weight[0];
	size_t point = 0;

	for (size_t i = 0; i < points->rows; i++) {
		while (reached <= (i + offset) * spacing && point + 1 < points->count)
			reached += points->weight[++point];
		shown[i] = point;
	}
	rng_shuffle(rng, shown, points->rows);
}

static void run_epochs(struct network *net, struct rng *rng)
{
	const struct backprop_settings *settings = net->settings;
	size_t rows = net->points->rows, total = settings->epochs * rows;
	uint32_t *shown = mem_alloc(rows, sizeof(*shown));

	for (size_t done = 0; done < total; done += rows) {
		progress_show("training mlp", done, total);
		draw_epoch(net->points, rng, shown);
		for (size_t at = 0; at < rows; at += settings->batch) {
			float left = settings->decay ? 1 - (double)(done + at) / total : 1;

			step(net, shown + at, MIN(settings->batch, rows - at),
			     settings->rate * left);
		}
	}
	free(shown);
}

void backprop_train(const struct points *points, const struct backprop_settings *settings,
		    float **hidden_layer, float **output_layer)
{
	struct network net = { settings, points };
	struct rng rng = rng_seed(settings->seed, 0);
	size_t inputs = points->features + 1, hidden = settings->hidden, classes = points->classes;

	layer_init(&net.hidden, inputs, hidden, vector_width(hidden + 1), settings->batch, &rng);
	layer_init(&net.last, hidden + 1, classes, vector_width(classes), settings->batch, &rng);
	net.batch = mem_alloc(settings->batch, inputs * sizeof(float));
	net.backward = mem_alloc_aligned(classes, net.hidden.width * sizeof(float));
	run_epochs(&net, &rng);
	*hidden_layer = layer_finish(&net.hidden);
	*output_layer = layer_finish(&net.last);
	free(net.batch);
	free(net.backward);
}
