/* Any bytes as a table: no fault, and no infinite value in what is read. */
#include <math.h>

#include "base/mem.h"
#include "input/choice.h"
#include "input/values.h"

static void read_values(const struct columns *columns)
{
	struct values_text *text = mem_alloc(columns->table->rows, sizeof(*text));
	struct dataset data = { 0 };
	size_t infinities = 0;

	if (!choice_make(columns, 1, NULL, true, &data.features)) {
		size_t count = columns->table->rows * data.features.count;

		dataset_reserve(&data, columns->table->rows);
		if (values_read(columns, &data, text, &infinities))
			count = 0;
		for (size_t i = 0; i < count; i++)
			if (isinf(data.values[i]))
				abort();
	}
	dataset_free(&data);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct table *table = table_open_text("fuzz", (const char *)bytes, size, 0);
	struct columns columns;

	if (!table)
		return 0;
	if (!columns_survey(&columns, table, NULL, NULL, true))
		read_values(&columns);
	columns_free(&columns);
	table_close(table);
	return 0;
}
