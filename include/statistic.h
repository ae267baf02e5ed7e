/* Exact means and deviations from a flow's running sums, in whole numbers. */
#pragma once

#include "flow.h"
#include "wide.h"

INLINE __u64 statistic_mean(__u64 count, __u64 sum)
{
	return count ? sum / count : 0;
}

/*
 * The sample deviation, rounded down. With sum = mean * count + rest, the squared distances from
 * the true mean add up to squares - mean * (sum + rest) - rest^2 / count. Rounding the last term
 * up leaves the whole part of the variance, and so of its root, unchanged.
 */
INLINE __u64 statistic_deviation(__u64 count, __u64 sum, struct wide squares)
{
	struct wide excess;
	__u64 mean, rest;

	if (count < 2)
		return 0;
	mean = sum / count;
	rest = sum - mean * count;
	excess = wide_add(wide_multiply(rest, rest), (struct wide){ count - 1, 0 });
	squares = wide_subtract(squares, wide_multiply(mean, sum + rest));
	squares = wide_subtract(squares, wide_divide(excess, count));
	return wide_root(wide_divide(squares, count - 1));
}

INLINE __u64 statistic_gap_count(const struct flow *flow, __u32 side)
{
	return flow->side[side].packets ? flow->side[side].packets - 1 : 0;
}

INLINE __u64 statistic_gap_sum(const struct flow *flow, __u32 side)
{
	return flow->last_us[side] - flow->gap_origin_us[side];
}

INLINE struct wide statistic_gap_squares(const struct flow *flow, __u32 side)
{
	return (struct wide){ flow->side[side].gap_squares, flow->gap_squares_high[side] };
}

INLINE __u64 statistic_duration(const struct flow *flow)
{
	__u64 last_us = flow_last_us(flow);

	return last_us > flow->start_us ? last_us - flow->start_us : 0;
}
