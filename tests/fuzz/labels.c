/* Any bytes as a label file: no fault, and every label is one that was listed. */
#include <stdlib.h>

#include "label/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct table *table = table_open_text("fuzz", (const char *)bytes, size, 0);
	struct label_rows rows = { 0 };

	if (table)
		label_file_read(table, size % 4 ? NULL : "app", &rows);
	for (size_t i = 0; i < rows.count; i++)
		if (rows.row[i].label >= (int32_t)rows.labels.count)
			abort();
	label_rows_free(&rows);
	table_close(table);
	return 0;
}
