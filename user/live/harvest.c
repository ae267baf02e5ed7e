#include "live/harvest.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/if_ether.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "live/datapath.h"
#include "live/schedule.h"

#define EVENTS_PER_DRAIN 4096 /* under a flood the ring never runs dry, and reaping must go on */
#define BATCHES_PER_RUN 256
#define RESCAN_PERIOD_US 500000
#define CHECKS_PER_CLOSE 64 /* the most that a scan for closed flows may cost */
/* Expendable flows are checked at one steady period, so the earliest check is the stalest flow. */
#define EXPENDABLE_PERIOD_US LIFECYCLE_LINGER_US
/* The reaper mostly interrupts this thread within microseconds; a busy CPU may put it off. */
#define SPIN_US 300
#define PAUSE (-EAGAIN) /* what a ring callback returns to stop for now */

struct harvest {
	struct store *store;
	struct datapath reaper;
	struct ring_buffer *ring;
	struct maps_batch *batch; /* the kernel's own memory */
	record_handler handle;
	void *context;

	/* Each entry of the table is in one of these. */
	struct schedule settled;
	struct schedule expendable; /* new, unanswered or ended */
	bool lost_track;
	uint64_t deferred; /* maps_counts.deferred as of the latest scan */
	uint64_t scanned_us;
	size_t closed; /* flows, since that scan */
	uint64_t idle_us;

	uint64_t now_us;
	int64_t epoch_us;
	size_t events;
	size_t record_count;
	struct record record[HARVEST_BATCH];
};

static void read_clock(struct harvest *harvest)
{
	harvest->now_us = MAX(store_now_us(harvest->store), HARVEST_GRACE_US) - HARVEST_GRACE_US;
	harvest->epoch_us = store_epoch_us(harvest->store);
}

/* A flow that takes over an entry is not announced, so no check may be further off than this. */
static uint64_t longest_wait_us(const struct harvest *harvest)
{
	uint64_t timeout_us = harvest->store->state->rules.timeout_us;

	return MIN(timeout_us, harvest->batch->active_us ?: timeout_us);
}

static void plan(struct harvest *harvest, const struct flow_key *key, bool expendable,
		 uint64_t due_us)
{
	uint64_t now_us = harvest->now_us, wait_us = longest_wait_us(harvest);

	if (expendable)
		wait_us = MIN(wait_us, EXPENDABLE_PERIOD_US);
	schedule_add(expendable ? &harvest->expendable : &harvest->settled, key, now_us,
		     MIN(due_us, now_us + wait_us));
}

static int hand_on(struct harvest *harvest)
{
	size_t count = harvest->record_count;

	harvest->record_count = 0;
	return count ? harvest->handle(harvest->context, harvest->record, count) : 0;
}

static int take_event(void *context, void *data, size_t size)
{
	struct harvest *harvest = context;
	const struct maps_record *event = data;

	if (size == sizeof(*event)) {
		struct record *record = &harvest->record[harvest->record_count++];

		record->key = event->key;
		record->flow = event->flow;
		record->epoch_us = harvest->epoch_us;
		harvest->closed += lifecycle_is_closed(&event->flow);
		if (harvest->record_count == HARVEST_BATCH && hand_on(harvest))
			return -EIO;
	} else {
		plan(harvest, data, true, UINT64_MAX);
	}
	return ++harvest->events < EVENTS_PER_DRAIN ? 0 : PAUSE;
}

/* Returns 1 if events are left. */
static int drain(struct harvest *harvest)
{
	int status;

	harvest->events = 0;
	status = ring_buffer__consume(harvest->ring);
	if ((status < 0 && status != PAUSE) || hand_on(harvest))
		return -1;
	return status == PAUSE;
}

static int run_reaper(const struct harvest *harvest)
{
	static const uint8_t frame[ETH_HLEN];
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = sizeof(frame));
	uint64_t start_us = clock_us(CLOCK_MONOTONIC);
	int status;

	harvest->batch->pending = true;
	status = bpf_prog_test_run_opts(harvest->reaper.fd[DATAPATH_REAP], &run) ?: (int)run.retval;
	if (status)
		return err_set("cannot run the reaper: %s", strerror(-status));
	while (__atomic_load_n(&harvest->batch->pending, __ATOMIC_ACQUIRE))
		if (clock_us(CLOCK_MONOTONIC) - start_us > SPIN_US)
			usleep(SPIN_US);
	return 0;
}

/* Checks one batch from a schedule. Returns 1 if there was one. */
static int reap(struct harvest *harvest, struct schedule *schedule, enum maps_reaping reaping)
{
	struct maps_batch *batch = harvest->batch;

	schedule_take(schedule, harvest->now_us, reaping != MAPS_REAP_DUE, batch);
	if (!batch->count)
		return 0;
	batch->now_us = harvest->now_us;
	batch->reaping = reaping;
	if (run_reaper(harvest)) {
		harvest->lost_track = true;
		return -1;
	}
	for (const struct maps_check *check = batch->check; check < batch->check + batch->count;
	     check++)
		if (check->finding != MAPS_GONE)
			plan(harvest, &check->key, check->finding == MAPS_EXPENDABLE,
			     check->due_us);
	return 1;
}

static int plan_now(void *context, const struct record *records, size_t count)
{
	for (size_t i = 0; i < count; i++)
		plan(context, &records[i].key, false, 0);
	return 0;
}

/* Rebuilds the schedules from the table itself. */
static int rescan(struct harvest *harvest)
{
	int more = 1;

	/* A key that is announced after the scan would be scheduled twice. */
	for (int batches = 0; more > 0 && batches < BATCHES_PER_RUN; batches++)
		more = drain(harvest);
	if (more < 0)
		return -1;
	schedule_clear(&harvest->settled);
	schedule_clear(&harvest->expendable);
	harvest->lost_track = false;
	harvest->closed = 0;
	harvest->scanned_us = clock_us(CLOCK_MONOTONIC);
	return store_scan(harvest->store, plan_now, harvest);
}

static int notice_deferred(struct harvest *harvest)
{
	struct maps_counts counts;

	if (store_read_counts(harvest->store, &counts))
		return -1;
	harvest->lost_track |= counts.deferred != harvest->deferred;
	harvest->deferred = counts.deferred;
	return 0;
}

static bool is_crowded(const struct harvest *harvest)
{
	uint32_t max_flows = harvest->store->max_flows;

	return harvest->settled.count + harvest->expendable.count >
	       max_flows - store_headroom(max_flows);
}

/* A settled flow that closes is found only at its next check, which may be a timeout away. */
static bool is_crowded_by_closed(const struct harvest *harvest)
{
	return is_crowded(harvest) &&
	       harvest->expendable.count <= store_headroom(harvest->store->max_flows) &&
	       harvest->closed > harvest->settled.count / CHECKS_PER_CLOSE;
}

/* Returns 1 if it found work. */
static int step(struct harvest *harvest)
{
	int found;

	read_clock(harvest);
	found = reap(harvest, &harvest->settled, MAPS_REAP_DUE);
	if (found >= 0)
		found |= reap(harvest, &harvest->expendable, MAPS_REAP_DUE);
	/* As many as one drain can add, so that a flood cannot outrun the reaper by turns. */
	for (int i = 0; found >= 0 && i < EVENTS_PER_DRAIN / MAPS_BATCH && is_crowded(harvest);
	     i++) {
		found |= reap(harvest, &harvest->expendable, MAPS_REAP_EXPENDABLE);
		if (found > 0)
			found |= drain(harvest);
	}
	if (found >= 0)
		found |= drain(harvest);
	return found < 0 ? -1 : found || (is_crowded(harvest) && harvest->expendable.count);
}

int harvest_run(struct harvest *harvest)
{
	int more = 1;

	read_clock(harvest);
	if (notice_deferred(harvest))
		return -1;
	if ((harvest->lost_track || is_crowded_by_closed(harvest)) &&
	    clock_us(CLOCK_MONOTONIC) - harvest->scanned_us > RESCAN_PERIOD_US && rescan(harvest))
		return -1;
	for (int batches = 0; more > 0 && batches < BATCHES_PER_RUN; batches++)
		more = step(harvest);
	if (!more)
		harvest->idle_us = clock_us(CLOCK_MONOTONIC);
	return more;
}

void harvest_reschedule(struct harvest *harvest)
{
	harvest->lost_track = true;
}

static int drain_fully(struct harvest *harvest)
{
	int more;

	while ((more = drain(harvest)) > 0)
		;
	return more;
}

int harvest_finish(struct harvest *harvest)
{
	read_clock(harvest);
	if (drain_fully(harvest) || notice_deferred(harvest))
		return -1;
	while (harvest->lost_track || harvest->settled.count || harvest->expendable.count) {
		if (harvest->lost_track && rescan(harvest))
			return -1;
		if (reap(harvest, harvest->settled.count ? &harvest->settled : &harvest->expendable,
			 MAPS_REAP_ALL) < 0 ||
		    drain_fully(harvest))
			return -1;
	}
	return 0;
}

struct harvest *harvest_open(struct store *store, uint64_t active_us, record_handler handle,
			     void *context)
{
	struct datapath_request request = { .programs = 1U << DATAPATH_REAP };
	struct harvest *harvest = mem_alloc(1, sizeof(*harvest));

	harvest->store = store;
	harvest->handle = handle;
	harvest->context = context;
	harvest->batch = MAP_FAILED;
	harvest->idle_us = clock_us(CLOCK_MONOTONIC);
	if (datapath_load(&harvest->reaper, store, &request))
		goto fail;
	harvest->batch = mmap(NULL, sizeof(*harvest->batch), PROT_READ | PROT_WRITE, MAP_SHARED,
			      store->fd[STORE_BATCH], 0);
	harvest->ring = ring_buffer__new(store->fd[STORE_EVENTS], take_event, harvest, NULL);
	if (harvest->batch == MAP_FAILED || !harvest->ring) {
		err_set("cannot map the datapath's queues: %m");
		goto fail;
	}
	harvest->batch->active_us = active_us;
	/* Maps that have served a hook may hold flows that were announced to another daemon. */
	harvest->lost_track = store->state->port_count;
	return harvest;
fail:
	harvest_close(harvest);
	return NULL;
}

void harvest_close(struct harvest *harvest)
{
	if (!harvest)
		return;
	ring_buffer__free(harvest->ring);
	if (harvest->batch != MAP_FAILED)
		munmap(harvest->batch, sizeof(*harvest->batch));
	datapath_close(&harvest->reaper);
	schedule_clear(&harvest->settled);
	schedule_clear(&harvest->expendable);
	free(harvest);
}

int harvest_fd(const struct harvest *harvest)
{
	return harvest->store->fd[STORE_EVENTS];
}

uint64_t harvest_lag_us(const struct harvest *harvest)
{
	return clock_us(CLOCK_MONOTONIC) - harvest->idle_us;
}
