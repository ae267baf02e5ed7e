/* A network interface of this namespace, and what it has in the way of traffic control. */
#pragma once

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>

struct interface {
	char name[IF_NAMESIZE];
	uint32_t index;
};

int interface_find(const char *name, struct interface *interface);
/* Follows a change of name. False once the interface is gone. */
bool interface_refresh(struct interface *interface);

/* 1 if its packets start with an IP header, 0 with an Ethernet header; others are refused. */
int interface_is_bare_ip(const struct interface *interface);
/* Whether it is a device on a bus, rather than one that the kernel makes up. */
bool interface_is_hardware(const struct interface *interface);
/* Whether the card takes VLAN tags off before XDP could see them. */
bool interface_strips_vlans(const struct interface *interface);
/* Returns whether the flag had to change. */
int interface_set_promiscuous(const struct interface *interface, bool on);

enum interface_qdisc {
	INTERFACE_NO_QDISC,
	INTERFACE_CLSACT,
	INTERFACE_INGRESS_ONLY, /* the older `ingress` qdisc, which has no egress hook */
};

/* The enum interface_qdisc at the ingress hook. */
int interface_qdisc(const struct interface *interface);

struct interface_filters {
	uint32_t count;
	uint32_t first_priority; /* the lowest in use */
	bool first_is_bpf;	 /* another BPF filter can share that priority */
	uint32_t priority;	 /* of the BPF filter that was asked for, or 0 */
	uint32_t program_id;
};

/* Surveys one side of clsact, and looks for the BPF filter with `handle`. */
int interface_filters(const struct interface *interface, bool egress, uint32_t handle,
		      struct interface_filters *filters);
