#include "label/ports.h"

#include <netinet/in.h>
#include <string.h>

#include "base/mem.h"
#include "base/names.h"
#include "base/text.h"

#define PORT_COUNT 65536
#define FIRST_UNPRIVILEGED_PORT 1024

static const char well_known[] =
	/* The classes of Williams, Zander and Armitage (2006). */
	"tcp/20=ftp-data,tcp/23=telnet,tcp/25=smtp,53=dns,tcp/80=http,27015=half-life,"
	/* Today's. */
	"tcp/21=ftp,tcp/22=ssh,udp/67-68=dhcp,udp/69=tftp,88=kerberos,tcp/110=pop3,udp/123=ntp,"
	"udp/137-138=netbios,tcp/139=smb,tcp/143=imap,udp/161-162=snmp,tcp/179=bgp,389=ldap,"
	"tcp/443=tls,udp/443=quic,tcp/445=smb,tcp/465=smtp,udp/500=ipsec,udp/514=syslog,"
	"tcp/554=rtsp,udp/546-547=dhcp,tcp/587=smtp,tcp/853=dot,tcp/993=imap,tcp/995=pop3,"
	"1194=openvpn,tcp/1883=mqtt,udp/1900=ssdp,2049=nfs,tcp/3306=mysql,3389=rdp,3478=stun,"
	"udp/4500=ipsec,5060=sip,tcp/5222=xmpp,udp/5353=mdns,tcp/5432=postgresql,tcp/5900=vnc,"
	"tcp/6379=redis,6881-6889=bittorrent,tcp/8080=http,tcp/8443=tls,udp/19302=stun,"
	"udp/51820=wireguard";

struct ports {
	struct names labels;
	uint32_t label[2][PORT_COUNT]; /* for TCP and UDP: a number in `labels` plus 1, or 0 */
};

static int add_rule(struct ports *ports, char *rule)
{
	char *label = strchr(rule, '=');
	bool tcp = strncasecmp(rule, "udp/", 4) != 0;
	bool udp = strncasecmp(rule, "tcp/", 4) != 0;
	char *last_text = tcp && udp ? rule : rule + 4;
	uint32_t number = 0;
	uint64_t first;
	uint64_t last;

	if (!label || !text_is_utf8(label))
		return err_misuse("'%s' is not PORT=LABEL, as in 8443=tls or udp/6881-6889=p2p",
				  rule);
	*label++ = '\0';
	rule = strsep(&last_text, "-");
	if (text_parse_whole(rule, 0, PORT_COUNT - 1, &first) ||
	    text_parse_whole(last_text ?: rule, first, PORT_COUNT - 1, &last))
		return -1;
	if (*label)
		number = names_add(&ports->labels, label) + 1;
	for (uint64_t port = first; port <= last; port++) {
		if (tcp)
			ports->label[0][port] = number;
		if (udp)
			ports->label[1][port] = number;
	}
	return 0;
}

static int add_rules(struct ports *ports, const char *list)
{
	char *copy = mem_string(list);
	char *rest = copy;
	int result = 0;

	for (char *rule; !result && (rule = strsep(&rest, ","));)
		result = add_rule(ports, rule + strspn(rule, " "));
	free(copy);
	return result ? err_prefix("--port") : 0;
}

struct ports *ports_new(const char *const *additions, size_t count)
{
	struct ports *ports = mem_alloc(1, sizeof(*ports));
	int result = add_rules(ports, well_known);

	for (size_t i = 0; !result && i < count; i++)
		result = add_rules(ports, additions[i]);
	if (!result)
		return ports;
	ports_free(ports);
	return NULL;
}

void ports_free(struct ports *ports)
{
	if (ports)
		names_free(&ports->labels);
	free(ports);
}

const char *ports_find(const struct ports *ports, const struct record *record)
{
	const uint32_t *label = ports->label[record->key.protocol == IPPROTO_UDP];
	uint16_t source = record->key.port[record->flow.forward];
	uint16_t server = record->key.port[!record->flow.forward];
	bool opened = record->flow.tcp & (FLOW_SYN | FLOW_SYN << 1);

	/*
	 * The source is the server if the capture began with its reply, or in active FTP. After a
	 * handshake, a high source port is a client's, whatever else goes by that number.
	 */
	if (label[source] &&
	    (source < FIRST_UNPRIVILEGED_PORT ? !label[server] || server >= FIRST_UNPRIVILEGED_PORT
					      : !label[server] && !opened))
		server = source;
	return label[server] ? ports->labels.name[label[server] - 1] : NULL;
}
