/* What a flow keeps of its first segments that carry new payload: sizes, bursts and tallies. */
#pragma once

#include "packet.h"

/* No retransmission or reordering reaches this far: such a segment starts the count afresh. */
#define EARLY_REACH (1 << 24)
/* A segment this large may be as large as the path allows. */
#define EARLY_FULL_SIZE 1200
/* The largest of the records that control a TLS connection, with room to spare. */
#define EARLY_SHORT_SIZE 128

/* How far `a` is past `b` in sequence space; negative if it is before. */
INLINE __s32 early_past(__u32 a, __u32 b)
{
	return (__s32)(a - b);
}

/* How many bytes from `seq` on have been seen already. */
INLINE __u32 early_seen_len(const struct flow *flow, __u32 side, __u32 seq)
{
	const struct flow_sequence *seen = &flow->sequence[side];
	__s32 behind = early_past(seen->next, seq);

	if (!(flow->tcp & FLOW_SEQUENCED << side) || behind <= 0 || behind > EARLY_REACH)
		return 0;
	if (seen->hole_start == seen->hole_end || early_past(seen->hole_end, seq) <= 0)
		return behind;
	return early_past(seen->hole_start, seq) > 0 ? seen->hole_start - seq : 0;
}

/* Takes what [start, end) covers out of the hole, and returns its length. */
INLINE __u32 early_fill_hole(struct flow_sequence *seen, __u32 start, __u32 end)
{
	if (early_past(seen->hole_start, start) > 0)
		start = seen->hole_start;
	if (early_past(end, seen->hole_end) > 0)
		end = seen->hole_end;
	if (early_past(end, start) <= 0)
		return 0;
	if (end == seen->hole_end)
		seen->hole_end = start;
	else
		seen->hole_start = end;
	return end - start;
}

/*
 * Marks a TCP segment as seen, and returns how many of its bytes are new. The latest hole is
 * remembered, so that a segment that was overtaken, or lost upstream and sent again, is new.
 */
INLINE __u32 early_see(struct flow *flow, __u32 side, __u32 seq, __u32 len)
{
	struct flow_sequence *seen = &flow->sequence[side];
	__s32 ahead = early_past(seq, seen->next);
	__u32 end = seq + len, fresh;

	if (!(flow->tcp & FLOW_SEQUENCED << side) || ahead > EARLY_REACH || ahead < -EARLY_REACH) {
		flow->tcp |= FLOW_SEQUENCED << side;
		seen->hole_start = seen->hole_end = seen->next = end;
		return len;
	}
	if (ahead > 0) {
		seen->hole_start = seen->next;
		seen->hole_end = seq;
	}
	if (ahead >= 0) {
		seen->next = end;
		return len;
	}
	fresh = early_fill_hole(seen, seq, end);
	if (early_past(end, seen->next) > 0) {
		fresh += end - seen->next;
		seen->next = end;
	}
	return fresh;
}

/* What follows a full TCP segment is the rest of a message, and its size tells of the path. */
INLINE void early_tally(struct flow *flow, struct flow_side *sent, __u32 len)
{
	__u16 size = len < 0xffff ? len : 0xffff;

	if ((flow->protocol != PROTOCOL_TCP || sent->last_size < EARLY_FULL_SIZE) &&
	    size <= (__u16)(sent->least_size - 1))
		sent->least_size = size;
	sent->last_size = size;
	flow->short_segments += len <= EARLY_SHORT_SIZE;
	flow->word_segments += !(len & 3);
}

/* Adds a segment with `len` new bytes to a flow that has fewer than FLOW_EARLY_SEGMENTS. */
INLINE void early_add(struct flow *flow, __u32 side, __u32 len)
{
	__s32 size = side == flow->forward ? (__s32)len : -(__s32)len;
	__u64 segment = flow->segments++, run = flow->bursts - 1;

	early_tally(flow, &flow->side[side], len);
	opaque(segment);
	if (segment < FLOW_SIZES)
		flow->size[segment] = size;

	opaque(run);
	if (!flow->bursts || (run < FLOW_BURSTS && (flow->burst[run] ^ size) < 0))
		run = flow->bursts++;
	opaque(run);
	if (run < FLOW_BURSTS)
		flow->burst[run] += size;
}
