/* Loads a table as `train` does, and nothing more. Usage: table_read THREADS FILE */
#include <omp.h>
#include <stdlib.h>

#include "base/err.h"
#include "input/input.h"

int main(int argc, char **argv)
{
	const struct input input = { .tables = (const char *const *)argv + 2, .table_count = 1 };
	struct input_data loaded;

	if (argc != 3)
		return 2;
	omp_set_num_threads(atoi(argv[1]));
	if (input_load(&input, &(struct input_request){ 0 }, &loaded)) {
		err_note("%s", err_text());
		return 1;
	}
	input_data_free(&loaded);
	return 0;
}
