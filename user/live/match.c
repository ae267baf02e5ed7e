#include "live/match.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"

static int parse_ports(char *text, struct policy_exception *match)
{
	char *last = text;
	const char *first = strsep(&last, "-");
	uint64_t low, high;

	if (text_parse_whole(first, 0, UINT16_MAX, &low) ||
	    text_parse_whole(last ?: first, low, UINT16_MAX, &high))
		return -1;
	match->first_port = low;
	match->last_port = high;
	return 0;
}

static int parse_network(char *text, struct policy_exception *match)
{
	const char *address = strsep(&text, "/");
	bool ipv6 = strchr(address, ':');
	uint64_t bits = ipv6 ? 128 : 32;

	if (inet_pton(ipv6 ? AF_INET6 : AF_INET, address, match->network.bytes) != 1 ||
	    (text && text_parse_whole(text, 0, bits, &bits)))
		return -1;
	match->ip_version = ipv6 ? 6 : 4;
	for (uint64_t bit = 0; bit < bits; bit++)
		match->mask.bytes[bit / 8] |= 0x80 >> bit % 8;
	return 0;
}

static int parse(char *text, struct policy_exception *match)
{
	char *colon = strchr(text, ':'), *network;

	if (*text == '[') {
		text++;
		network = strsep(&text, "]");
		if (!text || (*text && *text != ':'))
			return -1;
		return parse_network(network, match) ?: *text ? parse_ports(text + 1, match) : 0;
	}
	if (colon && colon == strrchr(text, ':')) {
		*colon = '\0';
		return *text && parse_network(text, match) ? -1 : parse_ports(colon + 1, match);
	}
	return colon || strchr(text, '.') ? parse_network(text, match) : parse_ports(text, match);
}

int match_parse(const char *text, struct policy_exception *match)
{
	char *copy = mem_string(text);
	int result;

	*match = (struct policy_exception){ .last_port = UINT16_MAX };
	result = parse(copy, match);
	free(copy);
	if (result)
		return err_misuse(
			"'%s' is not a network or a port, such as 10.0.0.0/8, 22, 8000-8100 or [2001:db8::1]:22",
			text);
	return 0;
}
