/* Unsigned 128-bit arithmetic in 64-bit halves, since BPF has no wider type. */
#pragma once

#include "shared.h"

struct wide {
	__u64 low;
	__u64 high;
};

INLINE struct wide wide_add(struct wide a, struct wide b)
{
	struct wide sum = { a.low + b.low, a.high + b.high };

	if (sum.low < b.low)
		sum.high++;
	return sum;
}

INLINE struct wide wide_subtract(struct wide a, struct wide b)
{
	return (struct wide){ a.low - b.low, a.high - b.high - (a.low < b.low) };
}

INLINE struct wide wide_multiply(__u64 a, __u64 b)
{
	__u64 a0 = (__u32)a, a1 = a >> 32, b0 = (__u32)b, b1 = b >> 32;
	__u64 inner = a1 * b0 + (a0 * b0 >> 32);
	__u64 outer = a0 * b1 + (__u32)inner;

	return (struct wide){ a * b, a1 * b1 + (inner >> 32) + (outer >> 32) };
}

/*
 * 1 if a < b, else 0, as the borrow out of a - b. The loops below do not branch on their data,
 * which leaves the verifier one path to follow.
 */
INLINE __u64 wide_borrow(__u64 a, __u64 b)
{
	__u64 difference = a - b;

	opaque(difference);
	return ((~a & b) | (~(a ^ b) & difference)) >> 63;
}

/* Rounds down. `divisor` is from 1 to 2^63. */
INLINE struct wide wide_divide(struct wide value, __u64 divisor)
{
	struct wide quotient = { value.low, 0 };
	__u64 rest;

	if (likely(!value.high))
		return (struct wide){ value.low / divisor, 0 };
	quotient.high = value.high / divisor;
	rest = value.high % divisor;
	for (int bit = 0; bit < 64; bit++) {
		__u64 fits;

		rest = rest << 1 | quotient.low >> 63;
		fits = 1 ^ wide_borrow(rest, divisor);
		opaque(fits);
		rest -= fits * divisor;
		quotient.low = quotient.low << 1 | fits;
	}
	return quotient;
}

/* The square root, rounded down, a bit at a time. `value` is below 2^122. */
INLINE __u64 wide_root(struct wide value)
{
	__u64 root = 0, rest = 0;
	int pairs = 64;

#ifndef __bpf__
	/* Below 2^52 a double's correctly rounded root never reaches the next whole number. */
	if (likely(!value.high && value.low < 1ULL << 52))
		return (__u64)__builtin_sqrt((double)value.low);
#endif
	if (!value.high) {
		pairs = value.low >> 32 ? 32 : 16;
		value = (struct wide){ 0, value.low >> 32 ? value.low : value.low << 32 };
	}
	while (pairs--) {
		__u64 trial = root << 2 | 1, fits;

		rest = rest << 2 | value.high >> 62;
		value.high = value.high << 2 | value.low >> 62;
		value.low <<= 2;
		fits = 1 ^ wide_borrow(rest, trial);
		opaque(fits);
		rest -= fits * trial;
		root = root << 1 | fits;
	}
	return root;
}
