/* Times flowbpf's learners. suite_learners.py describes the questions and answers. */
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "input/input.h"
#include "learn/learner.h"

#define MIN_CLASSIFY_SECONDS 0.1

static double now(void)
{
	return (double)clock_us(CLOCK_MONOTONIC) / US_PER_SECOND;
}

/* "NAME [paper] [PARAM=VALUE]..." */
static int parse_learner(char *words, struct learner_setup *setup)
{
	const struct learner *learner = learner_find(strsep(&words, " "));

	if (!learner)
		return -1;
	*setup = learner_defaults(learner, false, 1);
	for (const char *word; (word = strsep(&words, " "));) {
		if (strcmp(word, "paper") == 0)
			*setup = learner_defaults(learner, true, 1);
		else if (learner_set(setup, word))
			return -1;
	}
	return 0;
}

static void take_rows(struct dataset *part, const struct dataset *table, bool test, size_t most)
{
	uint32_t *rows = mem_alloc(table->rows, sizeof(*rows));
	size_t count = 0;

	for (size_t row = 0; row < table->rows && count < most; row++)
		if ((row % 3 == 2) == test)
			rows[count++] = row;
	dataset_subset(part, table, rows, count, NULL, 0);
	free(rows);
}

static int measure(const struct learner_setup *setup, const struct dataset *train,
		   const struct dataset *test)
{
	struct learner_shape shape = { &train->features, &train->classes };
	struct learner_answer *answers;
	size_t asked = 0, right = 0;
	double start = now(), trained, seconds;
	void *state = setup->learner->train(train, setup);

	if (!state)
		return -1;
	answers = mem_alloc(test->rows, sizeof(*answers));
	trained = now();
	do {
		learner_classify(setup->learner, state, &shape, test->values, test->rows, answers);
		asked += test->rows;
		seconds = now() - trained;
	} while (seconds < MIN_CLASSIFY_SECONDS);
	for (size_t row = 0; row < test->rows; row++)
		right += answers[row].class_id == test->label[row];
	printf("{\"train\": %g, \"tested\": %zu, \"rate\": %g, \"accuracy\": %g}\n",
	       trained - start, test->rows, asked / seconds, 100.0 * right / test->rows);
	setup->learner->free(state);
	free(answers);
	return fflush(stdout);
}

static int answer(char *question)
{
	const char *path = strsep(&question, "\t");
	const char *test_rows = strsep(&question, "\t");
	struct learner_setup setup;
	struct dataset train, test;
	struct input_data loaded;
	int result;

	if (!question)
		return err_misuse("a question is TABLE<tab>MOST TEST ROWS<tab>LEARNER");
	if (parse_learner(strsep(&question, "\n"), &setup) ||
	    input_load(&(struct input){ .tables = &path, .table_count = 1 },
		       &(struct input_request){ .quiet = true }, &loaded))
		return -1;
	take_rows(&train, &loaded.data, false, SIZE_MAX);
	take_rows(&test, &loaded.data, true, strtoul(test_rows, NULL, 10));
	input_data_free(&loaded);
	result = measure(&setup, &train, &test);
	dataset_free(&train);
	dataset_free(&test);
	return result;
}

int main(void)
{
	char *line = NULL;
	size_t size = 0;
	int result = 0;

	while (!result && getline(&line, &size, stdin) > 0)
		result = answer(line);
	if (result)
		err_note("%s", err_text());
	free(line);
	return !!result;
}
