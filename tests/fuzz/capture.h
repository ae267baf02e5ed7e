/* Any bytes as a capture, metered and written out: no fault, and no packet unaccounted for. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "capture/capture.h"
#include "meter/feature.h"
#include "meter/offline.h"
#include "output/rows.h"

struct tally {
	struct rows *rows;
	uint64_t packets;
};

static int discard(void *context, const char *data, size_t size, size_t rows)
{
	return 0;
}

static int tally_records(void *context, const struct record *records, size_t count)
{
	struct tally *tally = context;

	for (size_t i = 0; i < count; i++) {
		tally->packets += records[i].flow.side[0].packets + records[i].flow.side[1].packets;
		rows_write(tally->rows, &records[i], NULL);
	}
	return 0;
}

/* The input's length picks the settings. */
static void meter_file(const char *path, size_t choice)
{
	static struct names columns;
	static const uint32_t stages[] = { 1, 3 };
	const struct offline_settings settings = {
		.keep_offload = choice & 1,
		.decap = choice & 2,
		.max_flows = 3,
		.stages = stages,
		.stage_count = 2,
	};
	struct capture_list list = { &(struct capture_file){ (char *)path }, 1 };
	struct offline_totals totals;
	struct tally tally = { 0 };

	if (!columns.count)
		feature_expand("all", &columns);
	tally.rows =
		rows_open_writer(discard, NULL, &(struct rows_layout){ choice / 4 % 4, &columns });
	offline_meter(&list, &settings, &(struct offline_consumer){ tally_records, NULL, &tally },
		      &totals);
	if (settings.keep_offload && tally.packets != totals.outcome[PACKET_METERED])
		abort();
	rows_close(tally.rows);
}

/* Passes over what another format's reader would take. */
static int fuzz_capture(const struct capture_format *format, const uint8_t *bytes, size_t size)
{
	int fd = memfd_create("capture", 0);
	char *path = mem_printf("/proc/self/fd/%d", fd);
	struct capture capture;

	if (file_write_all(fd, bytes, size))
		abort();
	if (!capture_open(&capture, path, NULL, NULL)) {
		if (capture.format == format)
			meter_file(path, size);
		capture_close(&capture);
	}
	free(path);
	close(fd);
	return 0;
}
