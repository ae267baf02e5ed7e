/* Turns one test-run frame into a packet of a random flow, and hands it to the program on trial. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/tcp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} on_trial SEC(".maps");

__u64 flows;
__u64 sent;
__u32 in_a_row; /* to fill a table: each flow in turn, with this many packets; or 0 */

struct headers {
	struct iphdr ip;
	struct tcphdr tcp;
};

SEC("xdp.frags")
int send(struct xdp_md *xdp)
{
	struct ethhdr *ethernet = (void *)(long)xdp->data;
	struct headers *headers = (void *)(ethernet + 1);
	__u64 bits = ++sent * 0x9e3779b97f4a7c15, flow, addresses, ports, turn;

	if ((void *)(headers + 1) > (void *)(long)xdp->data_end)
		return XDP_ABORTED;
	bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
	flow = in_a_row ? sent / in_a_row % flows : (bits >> 32) * flows >> 32;
	addresses = (__u64)bpf_htonl(0xc6120001) << 32 | bpf_htonl(0x0a000000 + flow);
	ports = (__u32)bpf_htons(443) << 16 | bpf_htons(32768 + (flow & 0x3fff));
	/* Either direction, without a branch that the predictor would miss. */
	turn = bits >> 20 & 1;
	asm volatile("" : "+r"(turn));
	addresses = addresses << turn * 32 | addresses >> turn * 32;
	ports = ports << turn * 16 | ports >> turn * 16;

	ethernet->h_proto = bpf_htons(ETH_P_IP);
	*(__u8 *)&headers->ip = 0x45;
	headers->ip.tot_len = bpf_htons(80 + (bits >> 8 & 1023));
	headers->ip.protocol = IPPROTO_TCP;
	headers->ip.saddr = addresses;
	headers->ip.daddr = addresses >> 32;
	*(__u32 *)&headers->tcp = ports;
	headers->tcp.seq = bpf_htonl(sent * 1200);
	*((__u16 *)&headers->tcp + 6) = bpf_htons(0x5010); /* no options, ACK */
	bpf_tail_call(xdp, &on_trial, 0);
	return XDP_ABORTED;
}

/* What is left when the program on trial does nothing. */
SEC("xdp.frags")
int nothing(struct xdp_md *xdp)
{
	return XDP_PASS;
}

char LICENSE[] SEC("license") = "GPL";
