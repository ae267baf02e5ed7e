#include "output/listing.h"

static int write_records(void *rows, const struct record *records, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (rows_write(rows, &records[i], NULL))
			return -1;
	return 0;
}

static int flush_records(void *rows)
{
	return rows_flush(rows);
}

int listing_write(const struct capture_list *captures, const struct offline_settings *settings,
		  const struct rows_layout *layout, int fd)
{
	struct rows *rows = rows_open(fd, layout);
	const struct offline_consumer consumer = { write_records, flush_records, rows };
	struct offline_totals totals;
	int result;

	if (!rows)
		return -1;
	result = offline_meter(captures, settings, &consumer, &totals);
	if (result)
		rows_abandon(rows);
	if (rows_close(rows))
		return -1;
	/* The failure of a lone capture is the whole story. */
	if (!result || (totals.damaged && totals.captures > 1))
		offline_print_totals(&totals);
	return result;
}
