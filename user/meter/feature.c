#include "meter/feature.h"

#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "statistic.h"

#define PAPER(name, netmate, kind, index)                 \
	{                                                 \
		name, netmate, kind, index, FEATURE_PAPER \
	}
#define STATISTICS(of, kind, direction)                                         \
	PAPER("min" of, "min_" of, FEATURE_##kind##_MIN, direction),            \
		PAPER("mean" of, "mean_" of, FEATURE_##kind##_MEAN, direction), \
		PAPER("max" of, "max_" of, FEATURE_##kind##_MAX, direction),    \
		PAPER("std" of, "std_" of, FEATURE_##kind##_STD, direction)

const struct feature features[] = {
	{ "protocol", "proto", FEATURE_PROTOCOL, 0, FEATURE_PAPER | FEATURE_EARLY },
	{ "duration", NULL, FEATURE_DURATION, 0, FEATURE_PAPER },
	{ "fpackets", "total_fpackets", FEATURE_PACKETS, 0, FEATURE_PAPER },
	{ "fbytes", "total_fvolume", FEATURE_BYTES, 0, FEATURE_PAPER },
	{ "bpackets", "total_bpackets", FEATURE_PACKETS, 1, FEATURE_PAPER },
	{ "bbytes", "total_bvolume", FEATURE_BYTES, 1, FEATURE_PAPER },
	STATISTICS("fpktl", LEN, 0),
	STATISTICS("bpktl", LEN, 1),
	STATISTICS("fiat", GAP, 0),
	STATISTICS("biat", GAP, 1),
	{ "size1", NULL, FEATURE_SIZE, 0, FEATURE_EARLY },
	{ "size2", NULL, FEATURE_SIZE, 1, FEATURE_EARLY },
	{ "size3", NULL, FEATURE_SIZE, 2, FEATURE_EARLY },
	{ "size4", NULL, FEATURE_SIZE, 3, FEATURE_EARLY },
	{ "size5", NULL, FEATURE_SIZE, 4, FEATURE_EARLY },
	{ "size6", NULL, FEATURE_SIZE, 5, FEATURE_EARLY },
	{ "size7", NULL, FEATURE_SIZE, 6, FEATURE_EARLY },
	{ "size8", NULL, FEATURE_SIZE, 7, FEATURE_EARLY },
	{ "burst1", NULL, FEATURE_BURST, 0, FEATURE_EARLY },
	{ "burst2", NULL, FEATURE_BURST, 1, FEATURE_EARLY },
	{ "burst3", NULL, FEATURE_BURST, 2, FEATURE_EARLY },
	{ "burst4", NULL, FEATURE_BURST, 3, FEATURE_EARLY },
	{ "handshake", NULL, FEATURE_HANDSHAKE, 0, 0 },
};

const size_t feature_count = ARRAY_SIZE(features);

static const struct {
	const char *name;
	uint8_t sets;
} set_names[] = {
	{ "paper", FEATURE_PAPER },
	{ "early", FEATURE_EARLY },
	{ "all", FEATURE_PAPER | FEATURE_EARLY },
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
	case FEATURE_HANDSHAKE:
		return flow_has_handshake(flow);
	}
	return 0;
}
