/*
 * A flow's key and state, as the kernel's table and the capture meter both store them. The
 * layout is tuned so that a routine packet touches the head of the flow and one side alone: in
 * the kernel's table, the 32-byte head ends the key's cache line, and each side has its own.
 */
#pragma once

#include "shared.h"

#define FLOW_SIZES 8	       /* size1 to size8 */
#define FLOW_BURSTS 4	       /* burst1 to burst4 */
#define FLOW_EARLY_SEGMENTS 30 /* the window of the bursts, and the latest stage */

/* An IPv6 address, or an IPv4 address in the first four bytes. */
union flow_address {
	__u8 bytes[16];
	__u64 words[2];
};

/* The two ends are in a fixed order, sides 0 and 1, so both directions find the same flow. */
struct flow_key {
	union flow_address address[2];
	__u16 port[2]; /* in host order */
	__u8 protocol;
	__u8 ip_version;
	__u16 zero;
};

enum flow_end {
	FLOW_OPEN,
	FLOW_END_FIN,
	FLOW_END_RST,
	FLOW_END_TIMEOUT,
	FLOW_END_RESTART, /* a SYN with a new sequence number */
	FLOW_END_STOP,	  /* the capture ended, or flowbpf detached */
	FLOW_END_EVICTED, /* pushed out of a filling table */
} __attribute__((packed));

/* Bits of flow.tcp, one for each side: shift them left by the side. */
enum flow_tcp {
	FLOW_SYN = 0x01,
	FLOW_FIN = 0x04,
	FLOW_SEQUENCED = 0x10, /* its flow_sequence.next is known */
};

#define FLOW_BOTH_FINS (FLOW_FIN | FLOW_FIN << 1)

/* What one side sent: a cache line. */
struct flow_side {
	__u64 packets;
	__u64 bytes;
	__u64 len_squares;
	__u64 gap_min_us;
	__u64 gap_max_us;
	__u64 gap_squares; /* the low word: see flow.gap_squares_high */
	__u32 len_min;
	__u32 len_max;
	__u32 point; /* where it is metered, or 0 before it has sent: see packet.point */
	/* Of its early segments, up to 65,535, or 0: see early_tally(). */
	__u16 least_size;
	__u16 last_size;
};

/* Which of one side's sequence numbers have been seen. */
struct flow_sequence {
	__u32 initial;
	__u32 next; /* the highest so far, plus one */
	__u32 hole_start;
	__u32 hole_end;
};

/* What the kernel's tree decided, and what a policy makes of it. */
struct flow_verdict {
	__u16 class_id;	  /* a key of flowbpf_classes, or 0 while undecided */
	__u16 generation; /* of the policy that gave the outcome */
	__u8 outcome;	  /* enum policy_outcome */
	__u8 segment;	  /* the payload segment at which it fell */
};

/* What a flow hands down with its verdict. */
enum flow_history {
	FLOW_MIDSTREAM = 1, /* the verdict fell on a TCP flow whose handshake was missed */
	FLOW_ANSWERED = 2,  /* an earlier flow was dropped although it was answered */
};

#define FLOW_CERTAIN 10000

/* How much of a flow interim records have reported. */
struct flow_exported {
	__u64 packets[2];
	__u64 bytes[2];
	__u64 at_us; /* when the latest was cut, or 0 */
};

struct flow {
	__u32 lock; /* see bpf/table.h */
	enum flow_end end;
	__u8 tcp;      /* enum flow_tcp */
	__u8 segments; /* with new payload, up to FLOW_EARLY_SEGMENTS */
	__u8 forward;  /* the side that is the source */
	__u64 last_us[2];
	struct flow_verdict verdict;
	__u16 mss; /* the handshake's smaller, or 0 */

	struct flow_side side[2];

	__u64 start_us;
	__u64 gap_origin_us[2]; /* last_us less this is the sum of a side's gaps */
	__u64 gap_squares_high[2];
	struct flow_sequence sequence[2];
	__s32 size[FLOW_SIZES]; /* backward is negative */
	__s32 burst[FLOW_BURSTS];
	__u16 port[2]; /* the source's first */
	__u16 side_mss[2];
	__u8 bursts; /* runs so far, up to FLOW_BURSTS + 1 */
	__u8 protocol;
	__u8 reported;	     /* an ended flow's record has left the table */
	__u8 history;	     /* enum flow_history */
	__u16 confidence;    /* of the verdict, in units of 1 / FLOW_CERTAIN */
	__u8 short_segments; /* of the early ones */
	__u8 word_segments;
	struct flow_exported exported;
};

INLINE __u64 flow_last_us(const struct flow *flow)
{
	return flow->last_us[0] > flow->last_us[1] ? flow->last_us[0] : flow->last_us[1];
}

/* Whether the meter saw the flow begin. Only TCP can tell. */
INLINE bool flow_has_handshake(const struct flow *flow)
{
	return flow->tcp & (FLOW_SYN | FLOW_SYN << 1);
}

/* Whether either side has closed it, or begun to. */
INLINE bool flow_has_teardown(const struct flow *flow)
{
	return flow->tcp & FLOW_BOTH_FINS || flow->end == FLOW_END_RST;
}
