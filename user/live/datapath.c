#include "live/datapath.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/mem.h"
#include "compile/splice.h"
#include "datapath.skel.h"
#include "lifecycle.h"

#define RING_MIN_BYTES (1U << 20)
#define RING_MAX_BYTES (32U << 20) /* 0.1 s of a million finished flows a second */
#define RING_BYTES_PER_FLOW 64

static const char *const program_names[DATAPATH_PROGRAMS] = {
	"flowbpf_xdp", "flowbpf_ingress", "flowbpf_egress", "flowbpf_mark", "flowbpf_reap",
};

static bool verbose;

void datapath_be_verbose(void)
{
	verbose = true;
}

static int print_if_verbose(enum libbpf_print_level level, const char *format, va_list args)
{
	return verbose && level != LIBBPF_DEBUG ? vfprintf(stderr, format, args) : 0;
}

/* Takes a negative errno. Newest last, so that the message names the first thing to go missing. */
static int explain_failure(int status)
{
	static const struct {
		enum bpf_func_id helper;
		const char *name;
	} needs[] = {
		{ BPF_FUNC_ringbuf_reserve, "BPF ring buffers (Linux 5.8)" },
		{ BPF_FUNC_loop, "bpf_loop (Linux 5.17)" },
		{ BPF_FUNC_xdp_load_bytes, "multi-buffer XDP (Linux 5.18)" },
	};
	struct utsname system;

	if (status == -EPERM)
		return err_set(
			"not permitted to load BPF programs; run as root, or with CAP_BPF, CAP_PERFMON and CAP_NET_ADMIN");
	if (status == -ENOMEM)
		return err_set("the kernel has no memory for the table; lower --max-flows");
	uname(&system);
	if (status == -ENOSYS)
		return err_set(
			"Linux %s was built without BPF; use a kernel with CONFIG_BPF_SYSCALL",
			system.release);
	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (libbpf_probe_bpf_helper(BPF_PROG_TYPE_XDP, needs[i].helper, NULL) == 0)
			return err_set("Linux %s lacks %s; flowbpf needs 6.1 or later",
				       system.release, needs[i].name);
	return err_set(
		"Linux %s refuses the datapath: %s; flowbpf needs 6.1 or later, CAP_PERFMON as well as CAP_BPF, and --verbose shows more",
		system.release, strerror(-status));
}

/* `elf` must outlive the result. NULL for `elf` is the object as built. */
static struct datapath_bpf *open_object(const void *elf, size_t size, unsigned int programs)
{
	struct datapath_bpf *object = mem_alloc(1, sizeof(*object));
	int status = datapath_bpf__create_skeleton(object);

	libbpf_set_print(print_if_verbose);
	if (!status && elf) {
		object->skeleton->data = elf;
		object->skeleton->data_sz = size;
	}
	status = status ?: bpf_object__open_skeleton(object->skeleton, NULL);
	if (status) {
		err_set("cannot open the built-in BPF object: %s", strerror(-status));
		datapath_bpf__destroy(object);
		return NULL;
	}
	for (int i = 0; i < DATAPATH_PROGRAMS; i++)
		bpf_program__set_autoload(
			bpf_object__find_program_by_name(object->obj, program_names[i]),
			programs >> i & 1);
	return object;
}

static struct bpf_map *find_map(const struct datapath_bpf *object, enum store_map map)
{
	return bpf_object__find_map_by_name(object->obj, store_map_names[map]);
}

struct store *datapath_create_store(uint32_t max_flows)
{
	struct datapath_bpf *object = open_object(NULL, 0, 0);
	uint32_t ring_bytes = RING_MIN_BYTES;
	struct store *store = NULL;
	int fds[STORE_MAPS], status;

	if (!object)
		return NULL;
	while (ring_bytes < RING_MAX_BYTES && ring_bytes / RING_BYTES_PER_FLOW < max_flows)
		ring_bytes *= 2;
	bpf_map__set_max_entries(object->maps.flowbpf_flows, max_flows);
	bpf_map__set_max_entries(object->maps.flowbpf_events, ring_bytes);
	status = datapath_bpf__load(object);
	for (int map = 0; map < STORE_MAPS; map++)
		fds[map] = bpf_map__fd(find_map(object, map));
	if (status)
		explain_failure(status);
	else
		store = store_open(fds);
	if (store)
		*store->state = (struct maps_state){
			.layout = MAPS_LAYOUT,
			.rules = { .timeout_us = LIFECYCLE_DEFAULT_TIMEOUT_US, .split = true },
			.ring_bytes = ring_bytes,
			.wake_bytes = MIN(ring_bytes / 8,
					  store_headroom(max_flows) / 4 * sizeof(struct flow_key)),
		};
	datapath_bpf__destroy(object);
	return store;
}

/* Every program holds every map, so that any one hook leads a later flowbpf to all of them. */
static int keep_programs(struct datapath *datapath, const struct datapath_bpf *object,
			 const struct store *store, unsigned int programs)
{
	int status = 0;

	for (int i = 0; i < DATAPATH_PROGRAMS; i++) {
		if (!(programs >> i & 1))
			continue;
		datapath->fd[i] = fcntl(bpf_program__fd(bpf_object__find_program_by_name(
						object->obj, program_names[i])),
					F_DUPFD_CLOEXEC, 0);
		for (int map = 0; map < STORE_MAPS; map++)
			status = status ?: bpf_prog_bind_map(datapath->fd[i], store->fd[map], NULL);
	}
	return status;
}

static int load_object(struct datapath *datapath, const void *elf, size_t size,
		       const struct store *store, const struct datapath_request *request)
{
	struct datapath_bpf *object = open_object(elf, size, request->programs);
	int status = 0;

	if (!object)
		return -1;
	object->rodata->bare_ip = request->bare_ip;
	object->rodata->replay_clock = request->replay_clock;
	for (int map = 0; map < STORE_MAPS; map++)
		status = status ?: bpf_map__reuse_fd(find_map(object, map), store->fd[map]);
	status = status ?: datapath_bpf__load(object);
	status = status ?: keep_programs(datapath, object, store, request->programs);
	datapath_bpf__destroy(object);
	return status ? explain_failure(status) : 0;
}

int datapath_load(struct datapath *datapath, const struct store *store,
		  const struct datapath_request *request)
{
	size_t size;
	const void *template = datapath_bpf__elf_bytes(&size);
	struct code code;
	void *elf =
		compile_models(request->slot, &code) ? NULL : splice_tree(template, &size, &code);
	int result;

	memset(datapath->fd, -1, sizeof(datapath->fd));
	result = elf ? load_object(datapath, elf, size, store, request) : -1;
	if (result)
		datapath_close(datapath);
	free(elf);
	code_free(&code);
	return result;
}

void datapath_close(struct datapath *datapath)
{
	for (int i = 0; i < DATAPATH_PROGRAMS; i++)
		file_close(&datapath->fd[i]);
}
