/*
 * Endace's Extensible Record Format: records with no file header. Each is handed on whole, for
 * the link layer to unwrap, since pcap and pcapng files carry ERF records too.
 */
#include "capture/erf.h"

#include <stdlib.h>

#include "base/clock.h"
#include "capture/bytes.h"
#include "capture/capture.h"
#include "capture/link.h"

/* What passes for ERF: this many records in a row, of known types and all within a year. */
#define RECORDS_TO_TRUST 8
#define YEAR_SECONDS (366 * 86400)

static uint32_t record_size(const uint8_t *header)
{
	return bytes_16(header + 10, BYTES_BIG);
}

/*
 * Seconds in 32.32 fixed point, which cannot hold a whole microsecond exactly. Rounding to
 * nanoseconds first, as Wireshark does, gives a converted capture its times back.
 */
static uint64_t record_time_us(const uint8_t *header)
{
	uint64_t ns = (bytes_32(header, BYTES_LITTLE) * 1000000000ULL + (1U << 31)) >> 32;

	return bytes_32(header + 4, BYTES_LITTLE) * US_PER_SECOND + ns / 1000;
}

static bool is_plausible(const uint8_t *header)
{
	unsigned int type = erf_type(header);

	return record_size(header) >= ERF_HEADER &&
	       (type == ERF_PAD || (type && type <= ERF_LAST_TYPE && erf_wire_length(header)) ||
		type == ERF_META);
}

static bool erf_recognise(struct source *source)
{
	int64_t first_second = -1;
	size_t at = 0, records = 0;

	for (; records < RECORDS_TO_TRUST && source_need(source, at + ERF_HEADER); records++) {
		const uint8_t *header = source->at + at;
		int64_t second = bytes_32(header + 4, BYTES_LITTLE);

		if (!is_plausible(header))
			return false;
		if (erf_type(header) != ERF_PAD) {
			first_second = first_second < 0 ? second : first_second;
			if (llabs(second - first_second) > YEAR_SECONDS)
				return false;
		}
		at += record_size(header);
	}
	/* Text passes for padding. One header is little evidence, unless the file ends with it. */
	return first_second >= 0 && (records > 1 || source_left(source) == at);
}

static int erf_next(struct capture *capture, struct capture_frame *frame)
{
	struct source *source = &capture->source;

	while (source_need(source, ERF_HEADER)) {
		uint32_t size = record_size(source->at);
		const uint8_t *record;

		if (size < ERF_HEADER)
			return capture_damaged(capture, "it is damaged (a record with no length)");
		if (!source_need(source, size))
			return capture_cut(capture);
		record = source->at;
		source->at += size;
		if (erf_type(record) == ERF_PAD || erf_type(record) == ERF_META)
			continue;
		*frame = (struct capture_frame){ record, size, size, record_time_us(record),
						 LINK_ERF };
		return 1;
	}
	return capture_ended(capture);
}

const struct capture_format erf_format = { erf_recognise, erf_next };
