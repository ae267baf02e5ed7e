/* Names for what becomes of packets: each enum packet_fate, and then those of captures alone. */
#pragma once

#include "packet.h"

enum {
	FATE_ENCRYPTED = PACKET_FATES,
	FATE_LINK_TYPE,
	FATE_FILTERED,
	FATE_COUNT,
};

struct fate {
	const char *name;   /* one word, for programs */
	const char *phrase; /* follows a number, for people */
};

extern const struct fate fates[FATE_COUNT];
