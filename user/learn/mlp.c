/*
 * A perceptron with one hidden layer of sigmoid units, trained by back-propagation with momentum
 * (Rumelhart, Hinton and Williams, 1986).
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "learn/backprop.h"
#include "learn/blocks.h"
#include "learn/saved.h"
#include "learn/vector.h"

#define HIDDEN_MAX 4096

/*
 * With epochs=0, training shows each row USUAL_EPOCHS times, but at least FEWEST_SHOWN rows in all,
 * which a small table needs to converge. A large one needs fewer epochs, down to FEWEST_EPOCHS.
 */
#define USUAL_EPOCHS 100
#define FEWEST_EPOCHS 10
#define FEWEST_SHOWN 2e5
#define ENOUGH_SHOWN 4e6

enum {
	PARAM_HIDDEN,
	PARAM_EPOCHS,
	PARAM_BATCH,
	PARAM_RATE,
	PARAM_MOMENTUM,
	PARAM_DECAY,
	PARAM_ENTROPY,
	PARAM_LOG,
};

static const struct learner_param params[] = {
	[PARAM_HIDDEN] = { "hidden", "hidden units; 0 is (features + classes) / 2", 31, 0, 0,
			   HIDDEN_MAX, true },
	[PARAM_EPOCHS] = { "epochs", "passes over the rows; 0 chooses by their number", 0, 500, 0,
			   1e6, true },
	[PARAM_BATCH] = { "batch", "rows in each step", 32, 1, 1, 4096, true },
	[PARAM_RATE] = { "rate", "the learning rate", 0.3, 0.3, 1e-6, 100 },
	[PARAM_MOMENTUM] = { "momentum", "the share of a step that the next repeats", 0.9, 0.2, 0,
			     0.999 },
	[PARAM_DECAY] = { "decay", "1 lowers the rate steadily to 0", 1, 0, 0, 1, true },
	[PARAM_ENTROPY] = { "entropy", "1 minimises cross-entropy, 0 squared error", 1, 0, 0, 1,
			    true },
	[PARAM_LOG] = SCALER_PARAM,
	{ 0 },
};

/* A layer has a row for each of its inputs and then one of biases, and a column for each unit. */
struct mlp {
	struct blocks blocks;
	size_t hidden;
	float *hidden_layer;
	float *output_layer;
};

static void mlp_free(void *state)
{
	struct mlp *mlp = state;

	if (!mlp)
		return;
	scaler_free(&mlp->blocks.scaler);
	free(mlp->hidden_layer);
	free(mlp->output_layer);
	free(mlp);
}

static void activate(float *out, const float *layer, size_t inputs, size_t units, const float *in,
		     size_t width)
{
	vector_product(out, vector_transposed(layer, inputs + 1, units, units), in, width);
	vector_sigmoid(out, units * width);
}

static void score(const void *state, const float *block, size_t width, float *hidden, float *scores)
{
	const struct mlp *mlp = state;

	activate(hidden, mlp->hidden_layer, mlp->blocks.scaler.features, mlp->hidden, block, width);
	for (size_t i = 0; i < width; i++)
		hidden[mlp->hidden * width + i] = 1;
	activate(scores, mlp->output_layer, mlp->hidden, mlp->blocks.classes, hidden, width);
}

static struct mlp *mlp_new(size_t classes, size_t hidden)
{
	struct mlp mlp = {
		.blocks = { .classes = classes, .scratch_lines = hidden + 1, .score = score },
		.hidden = hidden,
	};

	return mem_copy(&mlp, 1, sizeof(mlp));
}

static size_t count_epochs(const struct learner_setup *setup, double rows)
{
	double shown = MIN(MAX(USUAL_EPOCHS * rows, FEWEST_SHOWN), ENOUGH_SHOWN);

	return setup->param[PARAM_EPOCHS] ?: MAX(ceil(shown / rows), FEWEST_EPOCHS);
}

static void *mlp_train(const struct dataset *data, const struct learner_setup *setup)
{
	const double *param = setup->param;
	size_t classes = data->classes.count;
	size_t hidden = (size_t)param[PARAM_HIDDEN] ?: (data->features.count + classes) / 2;
	struct mlp *mlp = mlp_new(classes, hidden);
	struct points points;

	if (points_make(&points, &mlp->blocks.scaler, data,
			param[PARAM_LOG] ? SCALER_LOG : SCALER_SIGNED_RANGE)) {
		mlp_free(mlp);
		return NULL;
	}
	backprop_train(&points,
		       &(struct backprop_settings){
			       .hidden = hidden,
			       .epochs = count_epochs(setup, points.rows),
			       .batch = param[PARAM_BATCH],
			       .rate = param[PARAM_RATE],
			       .momentum = param[PARAM_MOMENTUM],
			       .decay = param[PARAM_DECAY],
			       .entropy = param[PARAM_ENTROPY],
			       .seed = setup->seed,
		       },
		       &mlp->hidden_layer, &mlp->output_layer);
	points_free(&points);
	return mlp;
}

static json_t *mlp_save(const void *state)
{
	const struct mlp *mlp = state;
	json_t *saved = json_object();

	scaler_save(&mlp->blocks.scaler, saved);
	saved_put_int(saved, "hidden", mlp->hidden);
	saved_put_floats(saved, "hidden_layer", mlp->hidden_layer,
			 (mlp->blocks.scaler.features + 1) * mlp->hidden);
	saved_put_floats(saved, "output_layer", mlp->output_layer,
			 (mlp->hidden + 1) * mlp->blocks.classes);
	return saved;
}

static void *mlp_load(const json_t *saved, const struct learner_shape *shape)
{
	size_t features = shape->features->count, classes = shape->classes->count, hidden;
	struct mlp *mlp;

	if (saved_get_size(saved, "hidden", 1, HIDDEN_MAX, &hidden))
		return NULL;
	mlp = mlp_new(classes, hidden);
	mlp->hidden_layer =
		saved_get_floats(saved, "hidden_layer", (features + 1) * hidden, -FLT_MAX, FLT_MAX);
	mlp->output_layer =
		saved_get_floats(saved, "output_layer", (hidden + 1) * classes, -FLT_MAX, FLT_MAX);
	if (mlp->hidden_layer && mlp->output_layer &&
	    !scaler_load(&mlp->blocks.scaler, saved, features))
		return mlp;
	mlp_free(mlp);
	return NULL;
}

static void mlp_describe(const void *state, const struct learner_shape *shape, FILE *out)
{
	const struct mlp *mlp = state;
	size_t features = shape->features->count, classes = shape->classes->count;

	fprintf(out, "A perceptron of %zu inputs, %zu hidden sigmoid units and %zu outputs.\n",
		features, mlp->hidden, classes);
	scaler_describe(&mlp->blocks.scaler, out);
	for (size_t unit = 0; unit < mlp->hidden; unit++) {
		fprintf(out, "unit%zu = sigmoid of", unit + 1);
		blocks_describe_sum(mlp->hidden_layer + unit, mlp->hidden, features,
				    shape->features, out);
	}
	for (size_t c = 0; c < classes; c++) {
		fprintf(out, "%s = sigmoid of", shape->classes->name[c]);
		blocks_describe_sum(mlp->output_layer + c, classes, mlp->hidden, NULL, out);
	}
}

const struct learner mlp_learner = {
	.name = "mlp",
	.summary = "multilayer perceptron: sigmoid units, back-propagation with momentum",
	.params = params,
	.slow = true,
	.train = mlp_train,
	.predict = blocks_predict,
	.answer = blocks_answer,
	.save = mlp_save,
	.load = mlp_load,
	.describe = mlp_describe,
	.free = mlp_free,
};
