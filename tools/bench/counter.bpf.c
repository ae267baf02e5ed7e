/*
 * The yardstick: the least that an exact flow counter can do. It reads the clock, parses, looks
 * the flow up once, takes its spin lock and adds. Figures are ratios to it, so leave it unchanged;
 * for the same reason it shares no code with the product.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct key {
	__u64 address[4];
	__u16 port[2];
	__u32 protocol;
};

/* With the kernel's own header and the key, an entry is two cache lines. */
struct value {
	struct bpf_spin_lock lock;
	__u64 packets;
	__u64 bytes;
	__u64 last_ns;
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, struct key);
	__type(value, struct value);
} counted SEC(".maps");

/* Puts the end with the lower port first, without a branch, so both directions share an entry. */
static __always_inline void order_ends(struct key *key)
{
	__s64 swap = (__s64)key->port[1] - key->port[0];
	__u64 change;

	asm volatile("" : "+r"(swap));
	swap >>= 63;
	for (int word = 0; word < 2; word++) {
		change = (key->address[word] ^ key->address[word + 2]) & swap;
		key->address[word] ^= change;
		key->address[word + 2] ^= change;
	}
	change = (key->port[0] ^ key->port[1]) & swap;
	key->port[0] ^= change;
	key->port[1] ^= change;
}

SEC("xdp.frags")
int count(struct xdp_md *xdp)
{
	const void *end = (void *)(long)xdp->data_end;
	const struct ethhdr *ethernet = (void *)(long)xdp->data;
	const struct iphdr *ipv4 = (void *)(ethernet + 1);
	const struct ipv6hdr *ipv6 = (void *)(ethernet + 1);
	__u64 now_ns = bpf_ktime_get_ns(), len;
	struct key key = { 0 };
	struct value *value;
	const __u16 *ports;

	if ((void *)(ipv4 + 1) > end)
		return XDP_PASS;
	if (ethernet->h_proto == bpf_htons(ETH_P_IP)) {
		key.address[0] = ipv4->saddr;
		key.address[2] = ipv4->daddr;
		key.protocol = ipv4->protocol;
		len = bpf_ntohs(ipv4->tot_len);
		ports = (const __u16 *)ipv4 + 2 * ipv4->ihl;
	} else if (ethernet->h_proto == bpf_htons(ETH_P_IPV6) && (void *)(ipv6 + 1) <= end) {
		__builtin_memcpy(key.address, &ipv6->saddr, sizeof(key.address));
		key.protocol = ipv6->nexthdr;
		len = bpf_ntohs(ipv6->payload_len) + sizeof(*ipv6);
		ports = (void *)(ipv6 + 1);
	} else {
		return XDP_PASS;
	}
	if ((key.protocol != IPPROTO_TCP && key.protocol != IPPROTO_UDP) ||
	    (void *)(ports + 2) > end)
		return XDP_PASS;
	key.port[0] = ports[0];
	key.port[1] = ports[1];
	order_ends(&key);

	value = bpf_map_lookup_elem(&counted, &key);
	if (!value) {
		struct value first = { .packets = 1, .bytes = len, .last_ns = now_ns };

		bpf_map_update_elem(&counted, &key, &first, BPF_NOEXIST);
		return XDP_PASS;
	}
	bpf_spin_lock(&value->lock);
	value->packets++;
	value->bytes += len;
	value->last_ns = now_ns;
	bpf_spin_unlock(&value->lock);
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
