/* Runs bpf programs through tools/bench/sender.bpf.c. */
#pragma once

#include <bpf/bpf.h>

#include "base/clock.h"
#include "sender.skel.h"
#include "tools/bench/trial.h"

/* Nanoseconds of CPU time a packet. */
static inline double sender_run(const struct sender_bpf *sender, int program_fd, uint32_t packets)
{
	static const uint8_t frame[64];
	LIBBPF_OPTS(bpf_test_run_opts, options, .data_in = frame, .data_size_in = sizeof(frame),
		    .repeat = packets);
	uint64_t start_us;
	uint32_t slot = 0;

	trial_need(!bpf_map_update_elem(bpf_map__fd(sender->maps.on_trial), &slot, &program_fd,
					BPF_ANY));
	start_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
	trial_need(!bpf_prog_test_run_opts(bpf_program__fd(sender->progs.send), &options) &&
		   options.retval == XDP_PASS);
	return (clock_us(CLOCK_THREAD_CPUTIME_ID) - start_us) * 1000.0 / packets;
}
