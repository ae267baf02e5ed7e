#include "live/store.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"

#define MAX_HEADROOM 32768 /* 30 ms of a million new flows a second */
#define SCAN_BATCH 512	   /* entries: with their records, they fit a core's cache */
#define PROGRAM_MAPS 64	   /* the most that the kernel lets one program use */
#define CLOCK_STEP_US 1000 /* the clocks drift apart only when the wall clock is set */

const char *const store_map_names[STORE_MAPS] = {
	"flowbpf_state",   "flowbpf_flows",  "flowbpf_events", "flowbpf_frags", "flowbpf_policy",
	"flowbpf_classes", "flowbpf_counts", "flowbpf_tally",  "flowbpf_batch", "flowbpf_timer",
};

static const uint32_t first_entry;

static struct bpf_map_info map_info(int fd)
{
	struct bpf_map_info info = { 0 };
	uint32_t size = sizeof(info);

	bpf_obj_get_info_by_fd(fd, &info, &size);
	return info;
}

static struct maps_state *map_state(const int fds[STORE_MAPS])
{
	static const uint32_t value_size[STORE_MAPS] = {
		[STORE_STATE] = sizeof(struct maps_state),
		[STORE_FLOWS] = sizeof(struct flow),
		[STORE_POLICY] = sizeof(struct policy),
		[STORE_CLASSES] = MAPS_CLASS_NAME_SIZE,
		[STORE_COUNTS] = sizeof(struct maps_counts),
		[STORE_TALLY] = sizeof(struct maps_tally),
		[STORE_BATCH] = sizeof(struct maps_batch),
	};
	struct maps_state *state;

	for (int map = 0; map < STORE_MAPS; map++) {
		struct bpf_map_info info = map_info(fds[map]);

		if (strcmp(info.name, store_map_names[map]) != 0 ||
		    (value_size[map] && info.value_size != value_size[map]))
			return NULL;
	}
	state = mmap(NULL, sizeof(*state), PROT_READ | PROT_WRITE, MAP_SHARED, fds[STORE_STATE], 0);
	if (state == MAP_FAILED)
		return NULL;
	/* A layout of 0 is that of new maps, which no hook uses yet. */
	if (!state->layout || state->layout == MAPS_LAYOUT)
		return state;
	munmap(state, sizeof(*state));
	return NULL;
}

struct store *store_open(const int fds[STORE_MAPS])
{
	struct maps_state *state = map_state(fds);
	struct store *store;

	if (!state) {
		err_set("its table has the layout of another version of flowbpf; remove it with 'flowbpf detach'");
		return NULL;
	}
	store = mem_alloc(1, sizeof(*store));
	for (int map = 0; map < STORE_MAPS; map++)
		store->fd[map] = fcntl(fds[map], F_DUPFD_CLOEXEC, 0);
	store->state = state;
	store->id = map_info(fds[STORE_STATE]).id;
	store->max_flows = map_info(fds[STORE_FLOWS]).max_entries;
	names_add(&store->classes, "");
	store_read_classes(store);
	return store;
}

struct store *store_of_program(int program_fd)
{
	uint32_t ids[PROGRAM_MAPS], size = sizeof(struct bpf_prog_info);
	struct bpf_prog_info program = { .nr_map_ids = PROGRAM_MAPS, .map_ids = (uintptr_t)ids };
	struct store *store;
	int fds[STORE_MAPS];

	memset(fds, -1, sizeof(fds));
	if (bpf_obj_get_info_by_fd(program_fd, &program, &size))
		program.nr_map_ids = 0;
	for (uint32_t i = 0; i < program.nr_map_ids && i < PROGRAM_MAPS; i++) {
		int fd = bpf_map_get_fd_by_id(ids[i]), map = 0;
		struct bpf_map_info info = map_info(fd);

		while (map < STORE_MAPS && strcmp(info.name, store_map_names[map]) != 0)
			map++;
		if (map < STORE_MAPS)
			fds[map] = fd;
		else
			file_close(&fd);
	}
	store = store_open(fds);
	for (int map = 0; map < STORE_MAPS; map++)
		file_close(&fds[map]);
	return store;
}

void store_close(struct store *store)
{
	if (!store)
		return;
	munmap(store->state, sizeof(*store->state));
	for (int map = 0; map < STORE_MAPS; map++)
		file_close(&store->fd[map]);
	names_free(&store->classes);
	free(store);
}

void store_read_classes(struct store *store)
{
	char name[MAPS_CLASS_NAME_SIZE + 1] = "";

	for (uint32_t id = store->classes.count;
	     !bpf_map_lookup_elem(store->fd[STORE_CLASSES], &id, name) && *name; id++)
		names_add(&store->classes, name);
}

int store_class_id(struct store *store, const char *name)
{
	char padded[MAPS_CLASS_NAME_SIZE] = "";
	uint32_t id = store->classes.count;
	int known = names_find(&store->classes, name);

	if (known > 0)
		return known;
	if (!*name || strlen(name) >= sizeof(padded))
		return err_set("class '%s': the kernel takes names of 1 to %zu bytes", name,
			       sizeof(padded) - 1);
	if (id >= POLICY_MAX_CLASSES)
		return err_set(
			"this table has met %d class names, its limit; detach and attach again",
			POLICY_MAX_CLASSES - 1);
	memcpy(padded, name, strlen(name) + 1);
	if (bpf_map_update_elem(store->fd[STORE_CLASSES], &id, padded, BPF_ANY))
		return err_set("cannot store a class name: %m");
	return names_add(&store->classes, name);
}

int store_read_policy(const struct store *store, struct policy *policy)
{
	uint32_t slot = store->state->generation & 1;

	if (bpf_map_lookup_elem(store->fd[STORE_POLICY], &slot, policy))
		return err_set("cannot read the policy: %m");
	return 0;
}

int store_switch_policy(struct store *store, const struct policy *policy)
{
	uint32_t generation = store->state->generation + 1, slot = generation & 1;

	if (bpf_map_update_elem(store->fd[STORE_POLICY], &slot, policy, BPF_ANY))
		return err_set("cannot store the policy: %m");
	__atomic_store_n(&store->state->generation, generation, __ATOMIC_SEQ_CST);
	return 0;
}

/* The entry is made of 64-bit counters. */
static int add_up(int fd, uint32_t index, void *sums, size_t size)
{
	size_t words = size / sizeof(__u64), cpus = libbpf_num_possible_cpus();
	__u64 *values = mem_alloc(cpus, size);
	int result = 0;

	memset(sums, 0, size);
	if (bpf_map_lookup_elem(fd, &index, values))
		result = err_set("cannot read the counters: %m");
	for (size_t i = 0; i < cpus * words; i++)
		((__u64 *)sums)[i % words] += values[i];
	free(values);
	return result;
}

int store_read_counts(const struct store *store, struct maps_counts *counts)
{
	return add_up(store->fd[STORE_COUNTS], first_entry, counts, sizeof(*counts));
}

int store_read_tally(const struct store *store, struct flow_verdict verdict,
		     struct maps_tally *tally)
{
	return add_up(store->fd[STORE_TALLY], maps_tally_index(verdict), tally, sizeof(*tally));
}

uint64_t store_now_us(const struct store *store)
{
	return store->state->replay_us ?: clock_us(CLOCK_BOOTTIME);
}

/* Held steady between steps of the wall clock, so that one flow has one start in every record. */
int64_t store_epoch_us(const struct store *store)
{
	static __thread int64_t steady_us;
	int64_t before_us = clock_us(CLOCK_BOOTTIME), wall_us = clock_us(CLOCK_REALTIME);
	int64_t after_us = clock_us(CLOCK_BOOTTIME);

	if (steady_us < wall_us - after_us - CLOCK_STEP_US ||
	    steady_us > wall_us - before_us + CLOCK_STEP_US)
		steady_us = wall_us - after_us;
	return store->state->replay_us ? 0 : steady_us;
}

int store_scan(const struct store *store, record_handler handle, void *context)
{
	struct flow_key *keys = mem_alloc(SCAN_BATCH, sizeof(*keys));
	struct flow *flows = mem_alloc(SCAN_BATCH, sizeof(*flows));
	struct record *records = mem_alloc(SCAN_BATCH, sizeof(*records));
	int64_t epoch_us = store_epoch_us(store);
	int result = 0, status = 0;
	uint64_t cursor = 0;

	while (!status && !result) {
		uint32_t count = SCAN_BATCH;

		status = bpf_map_lookup_batch(store->fd[STORE_FLOWS], &cursor, &cursor, keys, flows,
					      &count, NULL);
		if (status && status != -ENOENT) {
			result = err_set("cannot read the flow table: %m");
			break;
		}
		for (uint32_t i = 0; i < count; i++) {
			records[i].key = keys[i];
			records[i].flow = flows[i];
			records[i].epoch_us = epoch_us;
		}
		result = handle(context, records, count);
	}
	free(records);
	free(flows);
	free(keys);
	return result;
}

uint32_t store_headroom(uint32_t max_flows)
{
	return MIN(max_flows / 4, MAX_HEADROOM);
}
