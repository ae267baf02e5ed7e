#include "capture/filter.h"

#include <pcap/pcap.h>

#include "base/mem.h"
#include "capture/link.h"

struct compiled {
	uint32_t link_type;
	struct bpf_program program;
};

struct filter {
	const char *expression;
	struct compiled *compiled;
	size_t count;
	size_t capacity;
};

struct filter *filter_new(const char *expression)
{
	struct filter *filter = mem_alloc(1, sizeof(*filter));

	filter->expression = expression;
	return filter;
}

static int compile(struct filter *filter, uint32_t link_type)
{
	pcap_t *pcap = pcap_open_dead(link_dlt(link_type), CAPTURE_MAX_FRAME);
	struct compiled compiled = { link_type };
	int result = 0;

	if (!pcap)
		return err_set("cannot compile the filter: %m");
	if (pcap_compile(pcap, &compiled.program, filter->expression, true, PCAP_NETMASK_UNKNOWN)) {
		result = err_misuse("--filter '%s': %s", filter->expression, pcap_geterr(pcap));
	} else {
		mem_reserve(filter->compiled, filter->capacity, filter->count + 1);
		filter->compiled[filter->count++] = compiled;
	}
	pcap_close(pcap);
	return result;
}

int filter_match(struct filter *filter, const struct capture_frame *frame)
{
	struct pcap_pkthdr header = { .caplen = frame->captured, .len = frame->length };
	size_t at = 0;

	while (at < filter->count && filter->compiled[at].link_type != frame->link_type)
		at++;
	if (at == filter->count && compile(filter, frame->link_type))
		return -1;
	return pcap_offline_filter(&filter->compiled[at].program, &header, frame->data) != 0;
}

void filter_free(struct filter *filter)
{
	if (!filter)
		return;
	for (size_t i = 0; i < filter->count; i++)
		pcap_freecode(&filter->compiled[i].program);
	free(filter->compiled);
	free(filter);
}
