#include "tests/support/frames.h"

#include <string.h>
#include <sys/mman.h>

#include "base/mem.h"
#include "meter/feature.h"
#include "tests/support/test.h"

static uint8_t *put(uint8_t *at, uint32_t value, int bytes)
{
	while (bytes--)
		*at++ = value >> 8 * bytes;
	return at;
}

static uint8_t *put_zeroes(uint8_t *at, size_t count)
{
	return (uint8_t *)memset(at, 0, count) + count;
}

uint16_t frames_checksum(const uint8_t *header, size_t size)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < size; i += 2)
		sum += header[i] << 8 | header[i + 1];
	return 0xffff - (sum % 0xffff ?: 0xffff);
}

static uint8_t *put_addresses(uint8_t *at, const struct frames_spec *spec)
{
	for (int end = 0; end < 2; end++) {
		if (spec->ipv6)
			at = put_zeroes(put(at, 0x20010db8, 4), 8);
		at = put(at, end == spec->back ? 0x0a000001 + spec->client : 0xc0000201, 4);
	}
	return at;
}

static uint8_t *put_ipv4(uint8_t *ip, const struct frames_spec *spec, uint32_t body)
{
	uint32_t header = 20 + 4 * spec->extensions;
	uint8_t *at = put(put(ip, 0x40 | header / 4, 1), spec->traffic_class, 1);

	at = put(put(at, spec->no_ip_length ? 0 : header + body, 2), spec->fragment_id, 2);
	at = put(at, spec->more_fragments << 13 | spec->fragment_offset / 8, 2);
	at = put(at, 64U << 24 | (spec->udp ? PROTOCOL_UDP : PROTOCOL_TCP) << 16, 4);
	at = put_zeroes(put_addresses(at, spec), header - 20);
	put(ip + 10, frames_checksum(ip, header), 2);
	return at;
}

static uint8_t *put_ipv6(uint8_t *at, const struct frames_spec *spec, uint32_t body)
{
	bool fragment = spec->more_fragments || spec->fragment_offset;
	uint8_t protocol = spec->udp ? PROTOCOL_UDP : PROTOCOL_TCP, last = fragment ? 44 : protocol;

	at = put(at, 6U << 28 | spec->traffic_class << 20 | 0xabcde, 4);
	at = put(at, spec->no_ip_length ? 0 : body + 8 * (spec->extensions + fragment), 2);
	at = put_addresses(put(put(at, spec->extensions ? 60 : last, 1), 64, 1), spec);
	for (int left = spec->extensions; left--;)
		at = put_zeroes(put(at, left ? 60 : last, 1), 7);
	if (fragment)
		at = put(put(at, protocol << 24 | spec->fragment_offset | spec->more_fragments, 4),
			 spec->fragment_id, 4);
	return at;
}

size_t frames_build(const struct frames_spec *spec, uint8_t *frame)
{
	uint32_t header = spec->fragment_offset ? 0 : spec->udp ? 8 : spec->mss ? 28 : 20;
	uint8_t *at = put_zeroes(frame, 12);

	for (int tag = 0; tag < 2 && spec->vlan[tag]; tag++)
		at = put(put(at, spec->vlan[1] && !tag ? 0x88a8 : 0x8100, 2), spec->vlan[tag], 2);
	at = put(at, spec->ipv6 ? 0x86dd : 0x0800, 2);
	at = (spec->ipv6 ? put_ipv6 : put_ipv4)(at, spec, header + spec->payload);
	if (header)
		at = put(at, spec->back ? 443 << 16 | 40000 : 40000U << 16 | 443, 4);
	if (header && spec->udp) {
		at = put(at, (8 + spec->payload) << 16, 4);
	} else if (header) {
		at = put(put(at, spec->seq, 4), spec->ack, 4);
		at = put_zeroes(put(at, header << 10 | spec->flags, 2), 6);
		if (spec->mss)
			at = put(put(at, 0x01030307, 4), 0x02040000 | spec->mss, 4);
	}
	return put_zeroes(at, spec->payload) - frame;
}

void frames_open(struct frames_file *file)
{
	static const uint32_t header[] = { 0xa1b2c3d4, 0x40002, 0, 0, 1 << 18, 1 };
	int fd = memfd_create("frames", MFD_CLOEXEC);

	file->stream = fdopen(fd, "w");
	assert_non_null(file->stream);
	snprintf(file->path, sizeof(file->path), "/proc/self/fd/%d", fd);
	fwrite(header, sizeof(header), 1, file->stream);
	fflush(file->stream);
}

void frames_write(struct frames_file *file, const uint8_t *frame, size_t size, uint64_t time_us)
{
	uint32_t header[] = { time_us / 1000000, time_us % 1000000, size, size };

	fwrite(header, sizeof(header), 1, file->stream);
	fwrite(frame, size, 1, file->stream);
	fflush(file->stream);
}

void frames_close(struct frames_file *file)
{
	fclose(file->stream);
}

int frames_collect(void *context, const struct record *records, size_t count)
{
	struct frames_flows *flows = context;

	mem_reserve(flows->record, flows->capacity, flows->count + count);
	for (size_t i = 0; i < count; i++)
		flows->record[flows->count++] = (struct record){ records[i].key, records[i].flow };
	return 0;
}

static int by_start(const void *a, const void *b)
{
	const struct record *left = a, *right = b;

	if (left->flow.start_us != right->flow.start_us)
		return left->flow.start_us < right->flow.start_us ? -1 : 1;
	return memcmp(left->key.address[0].bytes, right->key.address[0].bytes, 16) ?:
		       memcmp(left->key.address[1].bytes, right->key.address[1].bytes, 16) ?:
		       memcmp(left->key.port, right->key.port, sizeof(left->key.port)) ?:
										       left->key.protocol - right->key.protocol;
}

void frames_sort(struct frames_flows *flows)
{
	if (flows->count)
		qsort(flows->record, flows->count, sizeof(*flows->record), by_start);
}

void frames_free(struct frames_flows *flows)
{
	free(flows->record);
	*flows = (struct frames_flows){ 0 };
}

struct frames_flows frames_meter(const struct frames_spec *specs, size_t count)
{
	static uint8_t frame[FRAMES_MAX_BYTES];
	struct capture_list captures = { 0 };
	struct frames_flows flows = { 0 };
	struct frames_file file;

	frames_open(&file);
	for (size_t i = 0; i < count; i++)
		frames_write(&file, frame, frames_build(&specs[i], frame), specs[i].time_us);
	assert_int_equal(capture_list_add(&captures, file.path), 0);
	assert_int_equal(offline_meter(&captures, &(struct offline_settings){ 0 },
				       &(struct offline_consumer){ frames_collect, NULL, &flows },
				       &flows.totals),
			 0);
	capture_list_free(&captures);
	frames_close(&file);
	frames_sort(&flows);
	return flows;
}

int64_t frames_feature(const struct record *record, const char *name)
{
	return feature_value(feature_find(name), &record->flow);
}
