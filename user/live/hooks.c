#include "live/hooks.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_link.h>
#include <string.h>
#include <unistd.h>

#include "base/err.h"

#define FILTER_HANDLE 0xf10b
#define LAST_PRIORITY 16 /* to try, where the first is taken and there is no TCX */
#define PROGRAM_PREFIX "flowbpf_"

/* From Linux 6.6, which is newer than the headers that flowbpf builds with. */
#define TCX_INGRESS 46
#define TCX_EGRESS 47
#define TCX_FIRST (1U << 3) /* BPF_F_BEFORE, with no other program named */
#define TCX_MAX_PROGRAMS 64

static enum bpf_attach_type tcx_type(enum hook_place place)
{
	return place == HOOK_EGRESS ? TCX_EGRESS : TCX_INGRESS;
}

/* The number of TCX programs at a place, or -1 on a kernel without TCX. */
static int tcx_list(const struct hooks *hooks, enum hook_place place, uint32_t *ids)
{
	uint32_t count = TCX_MAX_PROGRAMS;

	if (bpf_prog_query(hooks->interface.index, tcx_type(place), 0, NULL, ids, &count))
		return -1;
	return count;
}

static struct bpf_tc_hook tc_hook(const struct hooks *hooks, enum bpf_tc_attach_point point)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = hooks->interface.index, .attach_point = point);

	return hook;
}

static enum bpf_tc_attach_point tc_point(enum hook_place place)
{
	return place == HOOK_EGRESS ? BPF_TC_EGRESS : BPF_TC_INGRESS;
}

/* Takes a program as the hook's if it is one of ours. */
static void recognise(struct hook *hook, uint32_t program_id)
{
	int fd = program_id && !hook->attached ? bpf_prog_get_fd_by_id(program_id) : -1;
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	if (fd < 0)
		return;
	if (!bpf_obj_get_info_by_fd(fd, &info, &size) &&
	    strncmp(info.name, PROGRAM_PREFIX, strlen(PROGRAM_PREFIX)) == 0)
		*hook = (struct hook){ true, fd };
	else
		close(fd);
}

/* Returns whether the place can have filters: an `ingress` qdisc would pass its own for egress. */
static int survey(const struct hooks *hooks, enum hook_place place,
		  struct interface_filters *filters)
{
	int qdisc = interface_qdisc(&hooks->interface);

	*filters = (struct interface_filters){ 0 };
	if (qdisc < 0 || (qdisc == INTERFACE_INGRESS_ONLY && place == HOOK_EGRESS))
		return qdisc < 0 ? -1 : 0;
	return interface_filters(&hooks->interface, place == HOOK_EGRESS, FILTER_HANDLE, filters)
		       ?: 1;
}

static int find_tc(struct hooks *hooks, enum hook_place place)
{
	struct hook *hook = &hooks->hook[place];
	struct interface_filters filters;
	uint32_t ids[TCX_MAX_PROGRAMS];

	if (survey(hooks, place, &filters) < 0)
		return -1;
	errno = 0;
	recognise(hook, filters.program_id);
	if (errno == EPERM)
		return err_set(
			"flowbpf is attached, and no daemon of this user answers for it; run as root");
	if (hook->attached)
		hook->priority = filters.priority;
	for (int i = tcx_list(hooks, place, ids); i > 0; i--)
		recognise(hook, ids[i - 1]);
	return 0;
}

int hooks_find(struct hooks *hooks)
{
	uint32_t id = 0;

	bpf_xdp_query_id(hooks->interface.index, XDP_FLAGS_DRV_MODE, &id);
	recognise(&hooks->hook[HOOK_XDP], id);
	if (find_tc(hooks, HOOK_INGRESS) || find_tc(hooks, HOOK_EGRESS))
		return -1;
	return hooks_program(hooks) >= 0;
}

int hooks_program(const struct hooks *hooks)
{
	for (int place = 0; place < HOOK_PLACES; place++)
		if (hooks->hook[place].attached)
			return hooks->hook[place].program_fd;
	return -1;
}

/* The kernel compares what is attached with ours, so nothing of anyone else's is touched. */
static int swap_xdp(const struct hooks *hooks, int program_fd)
{
	const struct hook *hook = &hooks->hook[HOOK_XDP];
	LIBBPF_OPTS(bpf_xdp_attach_opts, ours,
		    .old_prog_fd = hook->attached ? hook->program_fd : 0);

	return bpf_xdp_attach(
		hooks->interface.index, program_fd,
		XDP_FLAGS_DRV_MODE | (hook->attached ? 0 : XDP_FLAGS_UPDATE_IF_NOEXIST), &ours);
}

static int set_xdp(const struct hooks *hooks, int program_fd)
{
	int status = swap_xdp(hooks, program_fd);

	if (status == -EBUSY || status == -EEXIST)
		return err_set("another XDP program is attached");
	if (status == -EOPNOTSUPP)
		return err_set("the driver has no native XDP");
	return status ? err_set("the driver refuses XDP: %s", strerror(-status)) : 0;
}

static int set_tcx(const struct hooks *hooks, enum hook_place place, int program_fd)
{
	const struct hook *hook = &hooks->hook[place];
	LIBBPF_OPTS(bpf_prog_attach_opts, options,
		    .flags = hook->attached ? BPF_F_REPLACE : TCX_FIRST,
		    .replace_prog_fd = hook->attached ? hook->program_fd : 0);

	return bpf_prog_attach_opts(program_fd, hooks->interface.index, tcx_type(place), &options);
}

static int set_filter(struct hooks *hooks, enum hook_place place, int program_fd, uint32_t priority)
{
	struct bpf_tc_hook hook = tc_hook(hooks, tc_point(place));
	LIBBPF_OPTS(bpf_tc_opts, options, .prog_fd = program_fd, .handle = FILTER_HANDLE,
		    .priority = priority,
		    .flags = hooks->hook[place].attached ? BPF_TC_F_REPLACE : 0);
	int status = bpf_tc_attach(&hook, &options);

	if (!status)
		hooks->hook[place].priority = priority;
	return status;
}

static int add_filter(struct hooks *hooks, enum hook_place place, int program_fd)
{
	struct bpf_tc_hook hook = tc_hook(hooks, tc_point(place));
	int status = bpf_tc_hook_create(&hook);

	hooks->made_qdisc |= !status;
	if (status && status != -EEXIST)
		return status;
	status = -EINVAL;
	for (uint32_t priority = 1; status == -EINVAL && priority <= LAST_PRIORITY; priority++)
		status = set_filter(hooks, place, program_fd, priority);
	return status;
}

/*
 * The meter must run first, since another program may keep a packet from those after it. clsact
 * is preferred, because every bpftool shows it; TCX runs ahead of it and needs no qdisc.
 */
static int add_tc(struct hooks *hooks, enum hook_place place, int program_fd)
{
	struct interface_filters filters;
	int usable = survey(hooks, place, &filters), tcx, status;
	uint32_t ids[TCX_MAX_PROGRAMS];
	bool outranked;

	if (usable < 0)
		return -1;
	tcx = tcx_list(hooks, place, ids);
	outranked = tcx > 0 || (filters.first_priority == 1 && !filters.first_is_bpf);
	if (tcx >= 0 && (!usable || outranked))
		status = set_tcx(hooks, place, program_fd);
	else if (!usable)
		return err_set(
			"its 'ingress' qdisc has no egress hook, and this kernel lacks TCX (Linux 6.6); use a 'clsact' qdisc instead");
	else
		status = add_filter(hooks, place, program_fd);
	if (status)
		return err_set(
			"cannot attach to TC: %s; the kernel needs CONFIG_NET_CLS_BPF and CONFIG_NET_SCH_INGRESS",
			strerror(-status));
	if (tcx < 0 && outranked)
		err_note(
			"%s: a TC filter at priority 1 runs first, and may keep packets from the meter",
			hooks->interface.name);
	return 0;
}

static int replace_tc(struct hooks *hooks, enum hook_place place, int program_fd)
{
	uint32_t priority = hooks->hook[place].priority;
	int status = priority ? set_filter(hooks, place, program_fd, priority)
			      : set_tcx(hooks, place, program_fd);

	return status ? err_set("cannot replace the TC program: %s", strerror(-status)) : 0;
}

static void forget(struct hook *hook)
{
	if (hook->attached)
		close(hook->program_fd);
	*hook = (struct hook){ 0 };
}

/* False also where that cannot be found out. */
static bool is_lost(const struct hooks *hooks, enum hook_place place)
{
	const struct hook *hook = &hooks->hook[place];
	struct bpf_prog_info ours = { 0 };
	struct interface_filters filters;
	uint32_t size = sizeof(ours), ids[TCX_MAX_PROGRAMS];
	int count;

	if (!hook->attached || bpf_obj_get_info_by_fd(hook->program_fd, &ours, &size))
		return false;
	if (place == HOOK_XDP)
		return !bpf_xdp_query_id(hooks->interface.index, XDP_FLAGS_DRV_MODE, ids) &&
		       ids[0] != ours.id;
	if (hook->priority)
		return survey(hooks, place, &filters) >= 0 && filters.program_id != ours.id;
	count = tcx_list(hooks, place, ids);
	for (int i = 0; i < count; i++)
		if (ids[i] == ours.id)
			return false;
	return count >= 0;
}

size_t hooks_forget_lost(struct hooks *hooks)
{
	size_t lost = 0;

	for (int place = 0; place < HOOK_PLACES; place++) {
		if (is_lost(hooks, place)) {
			forget(&hooks->hook[place]);
			lost++;
		}
	}
	return lost;
}

int hooks_set(struct hooks *hooks, enum hook_place place, int program_fd)
{
	struct hook *hook = &hooks->hook[place];
	int result;

	if (place == HOOK_XDP)
		result = set_xdp(hooks, program_fd);
	else
		result = (hook->attached ? replace_tc : add_tc)(hooks, place, program_fd);
	if (result)
		return -1;
	if (hook->attached)
		close(hook->program_fd);
	hook->attached = true;
	hook->program_fd = fcntl(program_fd, F_DUPFD_CLOEXEC, 0);
	return 0;
}

int hooks_unset(struct hooks *hooks, enum hook_place place)
{
	struct hook *hook = &hooks->hook[place];
	struct bpf_tc_hook tc = tc_hook(hooks, tc_point(place));
	LIBBPF_OPTS(bpf_tc_opts, filter, .handle = FILTER_HANDLE, .priority = hook->priority);
	int status;

	if (!hook->attached)
		return 0;
	if (place == HOOK_XDP)
		status = swap_xdp(hooks, -1);
	else if (hook->priority)
		status = bpf_tc_detach(&tc, &filter);
	else
		status =
			bpf_prog_detach2(hook->program_fd, hooks->interface.index, tcx_type(place));
	forget(hook);
	/* These mean that the hook, its qdisc or the interface has been removed already. */
	if (!status || status == -ENODEV || status == -ENOENT || status == -EINVAL ||
	    status == -EEXIST)
		return 0;
	return err_set("cannot detach: %s", strerror(-status));
}

static bool is_unused(const struct hooks *hooks, enum hook_place place)
{
	struct interface_filters filters;

	return survey(hooks, place, &filters) > 0 && !filters.count;
}

int hooks_remove(struct hooks *hooks)
{
	struct bpf_tc_hook qdisc = tc_hook(hooks, BPF_TC_INGRESS | BPF_TC_EGRESS);
	int result = 0;

	for (int place = 0; place < HOOK_PLACES; place++)
		result |= hooks_unset(hooks, place);
	if (hooks->made_qdisc && is_unused(hooks, HOOK_INGRESS) && is_unused(hooks, HOOK_EGRESS))
		bpf_tc_hook_destroy(&qdisc);
	hooks->made_qdisc = false;
	return result;
}

void hooks_release(struct hooks *hooks)
{
	for (int place = 0; place < HOOK_PLACES; place++)
		forget(&hooks->hook[place]);
}
