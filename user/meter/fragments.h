/* The ports of recent first fragments, for the later ones to find. All zeroes is empty. */
#pragma once

#include <stdint.h>

#include "meter/hash.h"
#include "packet.h"

struct fragments {
	struct fragments_set *sets;
	struct hash_secret secret;
};

/* Takes a parsed packet that is `fragmented`, with its fate so far, and returns its fate. */
enum packet_fate fragments_resolve(struct fragments *fragments, struct packet *packet,
				   enum packet_fate fate, uint64_t now_us);
void fragments_clear(struct fragments *fragments);
