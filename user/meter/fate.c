#include "meter/fate.h"

const struct fate fates[FATE_COUNT] = {
	[PACKET_METERED] = { "metered", "metered" },
	[PACKET_DUPLICATE] = { "duplicate", "duplicate" },
	[PACKET_LATE] = { "late", "late" },
	[PACKET_NOT_IP] = { "not_ip", "not IP" },
	[PACKET_NOT_TCP_UDP] = { "not_tcp_udp", "not TCP or UDP" },
	[PACKET_FRAGMENT] = { "fragment", "stray fragments" },
	[PACKET_TRUNCATED] = { "truncated", "truncated" },
	[PACKET_MALFORMED] = { "malformed", "malformed" },
	[PACKET_MISSED] = { "missed", "missed" },
	[FATE_ENCRYPTED] = { "encrypted", "encrypted Wi-Fi" },
	[FATE_LINK_TYPE] = { "link_type", "of an unsupported link type" },
	[FATE_FILTERED] = { "filtered", "filtered out" },
};
