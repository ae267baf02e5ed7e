#include "meter/fragments.h"

#include "base/mem.h"
#include "fragment.h"

/* A datagram's fragments travel together, so few are ever under way at once. */
#define SETS 4096
#define WAYS 8

struct first_fragment {
	struct flow_key key;
	struct fragment_ports ports;
};

struct fragments_set {
	struct first_fragment way[WAYS];
	unsigned int oldest;
};

static struct first_fragment *find(struct fragments_set *set, const struct flow_key *key)
{
	for (int i = 0; i < WAYS; i++)
		if (hash_keys_equal(&set->way[i].key, key))
			return &set->way[i];
	return NULL;
}

enum packet_fate fragments_resolve(struct fragments *fragments, struct packet *packet,
				   enum packet_fate fate, uint64_t now_us)
{
	struct first_fragment *first;
	struct fragments_set *set;
	struct flow_key key;

	if (!fragments->sets) {
		fragments->sets = mem_alloc(SETS, sizeof(*fragments->sets));
		/* Fixed, since what is forgotten shows in the results. Collisions cost no time. */
		fragments->secret = hash_secret(0);
	}
	fragment_key(packet, &key);
	set = &fragments->sets[hash_key(&fragments->secret, &key) % SETS];
	first = find(set, &key);
	if (fate == PACKET_METERED) {
		first = first ?: &set->way[set->oldest++ % WAYS];
		*first = (struct first_fragment){ key, fragment_ports(packet, now_us) };
	} else if (fate == PACKET_FRAGMENT && first &&
		   fragment_adopt(packet, &first->ports, now_us)) {
		return PACKET_METERED;
	}
	return fate;
}

void fragments_clear(struct fragments *fragments)
{
	free(fragments->sets);
	fragments->sets = NULL;
}
