#include "meter/feature.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "base/mem.h"
#include "statistic.h"

#define EARLY (FEATURE_EARLY | FEATURE_PORTABLE)
#define STATISTIC(name, of, kind, direction, sets)                            \
	{                                                                     \
		name of, name "_" of, kind, direction, FEATURE_PAPER | (sets) \
	}
#define STATISTICS(of, kind, direction, sets_of_max)                                \
	STATISTIC("min", of, FEATURE_##kind##_MIN, direction, 0),                   \
		STATISTIC("mean", of, FEATURE_##kind##_MEAN, direction, 0),         \
		STATISTIC("max", of, FEATURE_##kind##_MAX, direction, sets_of_max), \
		STATISTIC("std", of, FEATURE_##kind##_STD, direction, 0)

const struct feature features[] = {
	{ "protocol", "proto", FEATURE_PROTOCOL, 0, FEATURE_PAPER | EARLY },
	{ "duration", NULL, FEATURE_DURATION, 0, FEATURE_PAPER },
	{ "fpackets", "total_fpackets", FEATURE_PACKETS, 0, FEATURE_PAPER },
	{ "fbytes", "total_fvolume", FEATURE_BYTES, 0, FEATURE_PAPER },
	{ "bpackets", "total_bpackets", FEATURE_PACKETS, 1, FEATURE_PAPER },
	{ "bbytes", "total_bvolume", FEATURE_BYTES, 1, FEATURE_PAPER },
	STATISTICS("fpktl", LEN, 0, FEATURE_PORTABLE),
	STATISTICS("bpktl", LEN, 1, FEATURE_PORTABLE),
	STATISTICS("fiat", GAP, 0, 0),
	STATISTICS("biat", GAP, 1, 0),
	{ "size1", NULL, FEATURE_SIZE, 0, EARLY },
	{ "size2", NULL, FEATURE_SIZE, 1, EARLY },
	{ "size3", NULL, FEATURE_SIZE, 2, EARLY },
	{ "size4", NULL, FEATURE_SIZE, 3, EARLY },
	{ "size5", NULL, FEATURE_SIZE, 4, EARLY },
	{ "size6", NULL, FEATURE_SIZE, 5, EARLY },
	{ "size7", NULL, FEATURE_SIZE, 6, EARLY },
	{ "size8", NULL, FEATURE_SIZE, 7, EARLY },
	{ "burst1", NULL, FEATURE_BURST, 0, EARLY },
	{ "burst2", NULL, FEATURE_BURST, 1, EARLY },
	{ "burst3", NULL, FEATURE_BURST, 2, EARLY },
	{ "burst4", NULL, FEATURE_BURST, 3, EARLY },
	{ "handshake", NULL, FEATURE_HANDSHAKE, 0, FEATURE_PORTABLE },
	{ "minsize", NULL, FEATURE_MIN_SIZE, 0, FEATURE_PORTABLE },
	{ "wordshare", NULL, FEATURE_WORD_SHARE, 0, FEATURE_PORTABLE },
	{ "reply", NULL, FEATURE_BURST_RATIO, 1, FEATURE_PORTABLE },
	{ "teardown", NULL, FEATURE_TEARDOWN, 0, FEATURE_FINE },
	{ "minfsize", NULL, FEATURE_LEAST_SIZE, 0, FEATURE_FINE },
	{ "minbsize", NULL, FEATURE_LEAST_SIZE, 1, FEATURE_FINE },
	{ "lastfsize", NULL, FEATURE_LAST_SIZE, 0, FEATURE_FINE },
	{ "lastbsize", NULL, FEATURE_LAST_SIZE, 1, FEATURE_FINE },
	{ "shortsegments", NULL, FEATURE_SHORT_SEGMENTS, 0, FEATURE_FINE },
	{ "followup", NULL, FEATURE_BURST_RATIO, 2, FEATURE_FINE },
	/* These come last. */
	{ "src_port", NULL, FEATURE_PORT, 0, 0 },
	{ "dst_port", NULL, FEATURE_PORT, 1, 0 },
};

const size_t feature_count = ARRAY_SIZE(features);
_Static_assert(ARRAY_SIZE(features) <= FEATURE_LIMIT, "raise FEATURE_LIMIT");

static const struct {
	const char *name;
	uint8_t sets;
} set_names[] = {
	{ "paper", FEATURE_PAPER },
	{ "early", FEATURE_EARLY },
	{ "portable", FEATURE_PORTABLE },
	{ "fine", FEATURE_FINE },
	{ "all", FEATURE_PAPER | FEATURE_PORTABLE | FEATURE_FINE },
};

const struct feature *feature_find(const char *name)
{
	for (const struct feature *feature = features; feature < features + feature_count;
	     feature++)
		if (strcasecmp(name, feature->name) == 0 ||
		    (feature->netmate_name && strcasecmp(name, feature->netmate_name) == 0))
			return feature;
	return NULL;
}

static void expand_word(const char *word, struct names *names)
{
	const struct feature *feature = feature_find(word);

	for (size_t set = 0; set < ARRAY_SIZE(set_names); set++) {
		if (strcasecmp(word, set_names[set].name) != 0)
			continue;
		for (size_t i = 0; i < feature_count; i++)
			if (features[i].sets & set_names[set].sets)
				names_add(names, features[i].name);
		return;
	}
	names_add(names, feature ? feature->name : word);
}

int feature_expand(const char *list, struct names *names)
{
	char *words = mem_string(list), *rest = NULL;

	for (char *word = strtok_r(words, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
		expand_word(word + strspn(word, " "), names);
	free(words);
	return names->count ? 0 : err_misuse("'%s' names no feature", list);
}

/* An absent size is 0, which less one is the largest unsigned number. */
static uint32_t min_size(const struct flow *flow)
{
	return MIN(flow->side[0].least_size - 1U, flow->side[1].least_size - 1U) + 1;
}

static int64_t percent(int64_t part, int64_t whole)
{
	return whole ? 100 * llabs(part) / llabs(whole) : 0;
}

int64_t feature_value(const struct feature *feature, const struct flow *flow)
{
	uint32_t side = (flow->forward ^ feature->index) & 1;
	const struct flow_side *sent = &flow->side[side];

	switch (feature->kind) {
	case FEATURE_PROTOCOL:
		return flow->protocol;
	case FEATURE_DURATION:
		return statistic_duration(flow);
	case FEATURE_PACKETS:
		return sent->packets;
	case FEATURE_BYTES:
		return sent->bytes;
	case FEATURE_LEN_MIN:
		return sent->len_min;
	case FEATURE_LEN_MEAN:
		return statistic_mean(sent->packets, sent->bytes);
	case FEATURE_LEN_MAX:
		return sent->len_max;
	case FEATURE_LEN_STD:
		return statistic_deviation(sent->packets, sent->bytes,
					   (struct wide){ sent->len_squares, 0 });
	case FEATURE_GAP_MIN:
		return sent->gap_min_us;
	case FEATURE_GAP_MEAN:
		return statistic_mean(statistic_gap_count(flow, side),
				      statistic_gap_sum(flow, side));
	case FEATURE_GAP_MAX:
		return sent->gap_max_us;
	case FEATURE_GAP_STD:
		return statistic_deviation(statistic_gap_count(flow, side),
					   statistic_gap_sum(flow, side),
					   statistic_gap_squares(flow, side));
	case FEATURE_SIZE:
		return flow->size[feature->index];
	case FEATURE_BURST:
		return flow->burst[feature->index];
	case FEATURE_PORT:
		return flow->port[feature->index];
	case FEATURE_HANDSHAKE:
		return flow_has_handshake(flow);
	case FEATURE_TEARDOWN:
		return flow_has_teardown(flow);
	case FEATURE_LEAST_SIZE:
		return sent->least_size;
	case FEATURE_LAST_SIZE:
		return sent->last_size;
	case FEATURE_MIN_SIZE:
		return min_size(flow);
	case FEATURE_SHORT_SEGMENTS:
		return flow->short_segments;
	case FEATURE_WORD_SHARE:
		return percent(flow->word_segments, flow->segments);
	case FEATURE_BURST_RATIO:
		return percent(flow->burst[feature->index], flow->burst[0]);
	}
	return 0;
}
