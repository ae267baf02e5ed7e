#include "live/wiring.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/err.h"

#define SETTLE_US 100000 /* far longer than any program runs */

const char *const wiring_mode_names[] = { "auto", "xdp", "tc", NULL };

static struct hooks *find_port(struct wiring *wiring, uint32_t index)
{
	for (size_t i = 0; i < wiring->count; i++)
		if (wiring->hooks[i].interface.index == index)
			return &wiring->hooks[i];
	return NULL;
}

int wiring_add(struct wiring *wiring, const char *name)
{
	struct interface interface;
	int bare_ip;

	if (interface_find(name, &interface))
		return -1;
	if (find_port(wiring, interface.index))
		return err_misuse("%s is named twice", name);
	if (wiring->count == MAPS_MAX_PORTS)
		return err_misuse("a tap takes up to %d interfaces", MAPS_MAX_PORTS);
	bare_ip = interface_is_bare_ip(&interface);
	if (bare_ip < 0)
		return err_prefix("%s", name);
	if (wiring->count && bare_ip != wiring->bare_ip)
		return err_set("%s: the ports of a tap must be all Ethernet or all bare IP", name);
	wiring->bare_ip = bare_ip;
	wiring->hooks[wiring->count++] = (struct hooks){ interface };
	return 0;
}

/* The store knows which interfaces feed it, and what was changed on them. */
static int join_store(struct wiring *wiring, const struct store *store)
{
	const struct maps_state *state = store->state;

	for (size_t i = 0; i < state->port_count && i < MAPS_MAX_PORTS; i++) {
		struct interface interface = { .index = state->port[i].ifindex };
		struct hooks *hooks = find_port(wiring, interface.index);

		if (!hooks && interface_refresh(&interface)) {
			if (wiring_add(wiring, interface.name))
				return -1;
			hooks = &wiring->hooks[wiring->count - 1];
			if (hooks_find(hooks) < 0)
				return err_prefix("%s", interface.name);
		}
		if (hooks)
			hooks->made_qdisc = state->port[i].made_qdisc;
	}
	return 0;
}

int wiring_find(struct wiring *wiring, struct store **store)
{
	for (size_t i = 0; i < wiring->count; i++) {
		struct hooks *hooks = &wiring->hooks[i];
		int found = hooks_find(hooks);
		struct store *own = found > 0 ? store_of_program(hooks_program(hooks)) : NULL;
		bool differs = own && *store && own->id != (*store)->id;

		if (found && !own)
			return err_prefix("%s", hooks->interface.name);
		if (*store)
			store_close(own);
		else
			*store = own;
		if (differs)
			return err_set("%s feeds another table; detach it first",
				       hooks->interface.name);
	}
	return *store ? join_store(wiring, *store) ?: 1 : 0;
}

static bool has_ingress(const struct hooks *hooks)
{
	return hooks->hook[HOOK_XDP].attached || hooks->hook[HOOK_INGRESS].attached;
}

/*
 * Without an Ethernet header the kernel offers only generic XDP. A tap tells the two copies of a
 * routed packet apart by their VLANs alone, and only TC learns a tag that the card took off.
 */
static bool tries_xdp(const struct wiring *wiring, const struct hooks *hooks)
{
	if (has_ingress(hooks))
		return hooks->hook[HOOK_XDP].attached;
	if (wiring->mode == WIRING_AUTO && wiring->tap && interface_strips_vlans(&hooks->interface))
		return false;
	return wiring->mode != WIRING_TC && !wiring->bare_ip;
}

unsigned int wiring_programs(const struct wiring *wiring, bool marks)
{
	unsigned int programs = !wiring->tap << DATAPATH_EGRESS;

	for (const struct hooks *hooks = wiring->hooks; hooks < wiring->hooks + wiring->count;
	     hooks++) {
		if (tries_xdp(wiring, hooks))
			programs |= 1U << DATAPATH_XDP | marks << DATAPATH_MARK;
		if (!hooks->hook[HOOK_XDP].attached)
			programs |= 1U << DATAPATH_INGRESS;
	}
	return programs;
}

static int attach_ingress(const struct wiring *wiring, struct hooks *hooks, const int *fd)
{
	const char *name = hooks->interface.name;
	bool fresh = !has_ingress(hooks);

	if (fresh && wiring->mode == WIRING_XDP && wiring->bare_ip)
		return err_set("it has no Ethernet header, so no native XDP; use --mode tc");
	if (!tries_xdp(wiring, hooks))
		return hooks_set(hooks, HOOK_INGRESS, fd[DATAPATH_INGRESS]);
	if (fresh && interface_is_hardware(&hooks->interface))
		err_note(
			"%s: attaching native XDP, which resets the link on many cards; --mode tc does not",
			name);
	if (!hooks_set(hooks, HOOK_XDP, fd[DATAPATH_XDP]))
		return fd[DATAPATH_MARK] < 0 ? 0
					     : hooks_set(hooks, HOOK_INGRESS, fd[DATAPATH_MARK]);
	if (!fresh)
		return -1;
	if (wiring->mode == WIRING_XDP)
		return err_set("%s; use --mode tc", err_text());
	err_note("%s: %s, so TC meters what it receives", name, err_text());
	return hooks_set(hooks, HOOK_INGRESS, fd[DATAPATH_INGRESS]);
}

static struct maps_port *note_port(struct maps_state *state, uint32_t index)
{
	size_t at = 0;

	while (at < state->port_count && state->port[at].ifindex != index)
		at++;
	if (at == MAPS_MAX_PORTS)
		at--;
	state->port[at].ifindex = index;
	state->port_count += at == state->port_count;
	return &state->port[at];
}

int wiring_attach(struct wiring *wiring, struct store *store, const struct datapath *datapath)
{
	store->state->tap = wiring->tap;
	for (struct hooks *hooks = wiring->hooks; hooks < wiring->hooks + wiring->count; hooks++) {
		struct maps_port *port;
		int result;

		if (!interface_refresh(&hooks->interface))
			continue;
		port = note_port(store->state, hooks->interface.index);
		result = attach_ingress(wiring, hooks, datapath->fd);
		if (!result)
			result = wiring->tap ? interface_set_promiscuous(&hooks->interface, true)
					     : hooks_set(hooks, HOOK_EGRESS,
							 datapath->fd[DATAPATH_EGRESS]);
		port->made_promiscuous |= result > 0;
		port->made_qdisc = hooks->made_qdisc;
		if (result < 0)
			return err_prefix("%s", hooks->interface.name);
	}
	wiring->lost_hooks = 0;
	return 0;
}

void wiring_unmark(struct wiring *wiring)
{
	for (struct hooks *hooks = wiring->hooks; hooks < wiring->hooks + wiring->count; hooks++)
		if (hooks->hook[HOOK_XDP].attached)
			hooks_unset(hooks, HOOK_INGRESS);
}

bool wiring_refresh(struct wiring *wiring)
{
	bool any = false;

	for (struct hooks *hooks = wiring->hooks; hooks < wiring->hooks + wiring->count; hooks++) {
		size_t lost;

		if (!interface_refresh(&hooks->interface))
			continue;
		any = true;
		lost = hooks_forget_lost(hooks);
		wiring->lost_hooks += lost;
		if (lost)
			err_note(
				"%s: something has removed a hook, so packets pass unmetered; 'flowbpf reload' restores it",
				hooks->interface.name);
	}
	return any;
}

int wiring_remove(struct wiring *wiring, struct store *store)
{
	int result = 0;

	for (struct hooks *hooks = wiring->hooks; hooks < wiring->hooks + wiring->count; hooks++) {
		if (interface_refresh(&hooks->interface) && store &&
		    note_port(store->state, hooks->interface.index)->made_promiscuous)
			interface_set_promiscuous(&hooks->interface, false);
		if (hooks_remove(hooks))
			result = err_prefix("%s", hooks->interface.name);
	}
	/* This waits for an RCU grace period, and so for every running program. */
	if (syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0))
		usleep(SETTLE_US);
	return result;
}

void wiring_release(struct wiring *wiring)
{
	for (size_t i = 0; i < wiring->count; i++)
		hooks_release(&wiring->hooks[i]);
}

const char *wiring_ingress_name(const struct hooks *hooks)
{
	return wiring_mode_names[hooks->hook[HOOK_XDP].attached ? WIRING_XDP : WIRING_TC];
}
