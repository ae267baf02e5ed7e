#include "live/interface.h"

#include <arpa/inet.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/ethtool.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <net/if_arp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/err.h"

#define ARPHRD_GRE6 823	 /* glibc lacks it */
#define DUMP_BYTES 32768 /* the most that the kernel puts in one message */

int interface_find(const char *name, struct interface *interface)
{
	interface->index = if_nametoindex(name);
	if (!interface->index || !interface_refresh(interface))
		return err_set("%s: no such interface; 'ip link' lists them", name);
	return 0;
}

bool interface_refresh(struct interface *interface)
{
	return if_indextoname(interface->index, interface->name) || errno != ENXIO;
}

static int ask(const struct interface *interface, unsigned long question, struct ifreq *request)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), result = 0;

	memcpy(request->ifr_name, interface->name, IF_NAMESIZE);
	if (ioctl(fd, question, request))
		result = err_set("the kernel refuses a request about it: %m");
	close(fd);
	return result;
}

int interface_is_bare_ip(const struct interface *interface)
{
	struct ifreq request = { 0 };

	if (ask(interface, SIOCGIFHWADDR, &request))
		return -1;
	switch (request.ifr_hwaddr.sa_family) {
	case ARPHRD_ETHER:
	case ARPHRD_LOOPBACK:
		return 0;
	case ARPHRD_NONE:
	case ARPHRD_VOID:
	case ARPHRD_RAWIP:
	case ARPHRD_PPP:
	case ARPHRD_TUNNEL:
	case ARPHRD_TUNNEL6:
	case ARPHRD_SIT:
	case ARPHRD_IPGRE:
	case ARPHRD_GRE6:
		return 1;
	default:
		return err_set(
			"its link type, %d, is neither Ethernet nor bare IP; capture it with tcpdump and use 'flowbpf classify'",
			request.ifr_hwaddr.sa_family);
	}
}

bool interface_is_hardware(const struct interface *interface)
{
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };
	struct ifreq request = { .ifr_data = (void *)&driver };

	return !ask(interface, SIOCETHTOOL, &request) && *driver.bus_info &&
	       strcmp(driver.bus_info, "N/A") != 0 && strcmp(driver.driver, "tun") != 0;
}

bool interface_strips_vlans(const struct interface *interface)
{
	struct ethtool_value flags = { .cmd = ETHTOOL_GFLAGS };
	struct ifreq request = { .ifr_data = (void *)&flags };

	return interface_is_hardware(interface) && !ask(interface, SIOCETHTOOL, &request) &&
	       flags.data & ETH_FLAG_RXVLAN;
}

int interface_set_promiscuous(const struct interface *interface, bool on)
{
	struct ifreq request = { 0 };

	if (ask(interface, SIOCGIFFLAGS, &request))
		return -1;
	if (!!(request.ifr_flags & IFF_PROMISC) == on)
		return 0;
	request.ifr_flags ^= IFF_PROMISC;
	return ask(interface, SIOCSIFFLAGS, &request) ?: 1;
}

static int dump(int type, const struct interface *interface, uint32_t parent, mnl_cb_t take,
		void *context)
{
	char buffer[DUMP_BYTES] __attribute__((aligned(8)));
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct tcmsg *tc = mnl_nlmsg_put_extra_header(request, sizeof(*tc));
	int status = MNL_CB_ERROR;

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	tc->tcm_ifindex = interface->index;
	tc->tcm_parent = parent;
	if (socket && mnl_socket_sendto(socket, request, request->nlmsg_len) > 0)
		status = MNL_CB_OK;
	while (status == MNL_CB_OK) {
		ssize_t size = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));

		status = size < 0 ? MNL_CB_ERROR : mnl_cb_run(buffer, size, 0, 0, take, context);
	}
	if (status == MNL_CB_ERROR)
		err_set("cannot read its traffic control settings: %m");
	if (socket)
		mnl_socket_close(socket);
	return status == MNL_CB_ERROR ? -1 : 0;
}

/* The first attribute of a type among `size` bytes of them, or NULL. */
static const struct nlattr *find_attribute(const void *start, int size, int type)
{
	const char *end = (const char *)start + size;

	for (const struct nlattr *at = start; mnl_attr_ok(at, end - (const char *)at);
	     at = mnl_attr_next(at))
		if (mnl_attr_get_type(at) == type)
			return at;
	return NULL;
}

static const struct nlattr *tc_attribute(const struct nlmsghdr *message, int type)
{
	return find_attribute(mnl_nlmsg_get_payload_offset(message, sizeof(struct tcmsg)),
			      mnl_nlmsg_get_payload_len(message) - sizeof(struct tcmsg), type);
}

static bool is_kind(const struct nlmsghdr *message, const char *kind)
{
	const struct nlattr *attribute = tc_attribute(message, TCA_KIND);

	return attribute && strcmp(mnl_attr_get_str(attribute), kind) == 0;
}

struct qdisc_search {
	uint32_t index;
	enum interface_qdisc found;
};

static int take_qdisc(const struct nlmsghdr *message, void *context)
{
	const struct tcmsg *tc = mnl_nlmsg_get_payload(message);
	struct qdisc_search *search = context;

	if ((uint32_t)tc->tcm_ifindex == search->index && tc->tcm_parent == TC_H_CLSACT)
		search->found =
			is_kind(message, "clsact") ? INTERFACE_CLSACT : INTERFACE_INGRESS_ONLY;
	return MNL_CB_OK;
}

int interface_qdisc(const struct interface *interface)
{
	struct qdisc_search search = { interface->index, INTERFACE_NO_QDISC };

	return dump(RTM_GETQDISC, interface, 0, take_qdisc, &search) ?: (int)search.found;
}

struct filter_search {
	uint32_t handle;
	struct interface_filters *filters;
};

static int take_filter(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *options = tc_attribute(message, TCA_OPTIONS), *id;
	const struct tcmsg *tc = mnl_nlmsg_get_payload(message);
	const struct filter_search *search = context;
	struct interface_filters *filters = search->filters;
	uint32_t priority = TC_H_MAJ(tc->tcm_info) >> 16;
	bool is_bpf = is_kind(message, "bpf") && TC_H_MIN(tc->tcm_info) == htons(ETH_P_ALL);

	if (!filters->count++ || priority < filters->first_priority) {
		filters->first_priority = priority;
		filters->first_is_bpf = is_bpf;
	}
	if (!is_bpf || !options || tc->tcm_handle != search->handle)
		return MNL_CB_OK;
	id = find_attribute(mnl_attr_get_payload(options), mnl_attr_get_payload_len(options),
			    TCA_BPF_ID);
	if (id) {
		filters->priority = priority;
		filters->program_id = mnl_attr_get_u32(id);
	}
	return MNL_CB_OK;
}

int interface_filters(const struct interface *interface, bool egress, uint32_t handle,
		      struct interface_filters *filters)
{
	struct filter_search search = { handle, filters };

	*filters = (struct interface_filters){ 0 };
	return dump(RTM_GETTFILTER, interface,
		    TC_H_MAKE(TC_H_CLSACT, egress ? TC_H_MIN_EGRESS : TC_H_MIN_INGRESS),
		    take_filter, &search);
}
