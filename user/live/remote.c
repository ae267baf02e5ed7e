#include "live/remote.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "live/wiring.h"
#include "output/anonymize.h"

#define REPORT_PATIENCE_SECONDS 30 /* it may be loading a large model */

/* A daemon's pseudonyms apply to whatever shows its flows, unless the user gave another key. */
static void take_report(struct remote *remote, json_t *report)
{
	const char *key = json_string_value(json_object_get(report, "pseudonym_key"));

	if (key && !anonymize_is_on())
		anonymize_adopt(key);
	json_object_del(report, "pseudonym_key");
	remote->report = json_incref(report);
}

/* Takes the connection and the request's body. */
static int converse(int connection, struct control_message *request, struct control_message *reply)
{
	int result = control_send(connection, request);

	*reply = (struct control_message){ 0 };
	result = result ?: control_receive(connection, reply);
	json_decref(request->body);
	close(connection);
	return result;
}

/* Returns whether anything is attached. `mode` may be NULL. */
static int open_by_hooks(const struct interface *interface, struct store **store, const char **mode)
{
	struct hooks hooks = { *interface };
	int found = hooks_find(&hooks);

	*store = found > 0 ? store_of_program(hooks_program(&hooks)) : NULL;
	if (mode)
		*mode = wiring_ingress_name(&hooks);
	hooks_release(&hooks);
	return found && !*store ? -1 : found;
}

static bool is_trusted(uid_t uid)
{
	return !uid || uid == geteuid();
}

static bool feeds(const struct interface *interface, const struct store *store)
{
	struct store *attached;
	bool same = open_by_hooks(interface, &attached, NULL) > 0 && attached->id == store->id;

	store_close(attached);
	return same;
}

/*
 * Anyone can listen under a daemon's kind of name. Another user is believed only on handing over
 * the maps that the interface's hooks use. Returns whether the socket is a daemon's.
 */
static int ask_for_report(struct remote *remote, int connection, uid_t uid)
{
	struct control_message request = { json_pack("{s:s}", "command", "report") }, reply;
	int result;

	if (is_trusted(uid))
		control_set_patience(connection, REPORT_PATIENCE_SECONDS);
	result = converse(connection, &request, &reply);
	if (result && geteuid() && uid != geteuid())
		err_set("only root and the daemon's own user may ask it; run as root");
	if (!result && reply.fd_count != STORE_MAPS + 1)
		result = err_set("its daemon is another version of flowbpf; end that with SIGTERM");
	remote->store = result ? NULL : store_open(reply.fd);
	if (remote->store && (is_trusted(uid) || feeds(&remote->interface, remote->store))) {
		take_report(remote, reply.body);
		remote->model_fd = fcntl(reply.fd[STORE_MAPS], F_DUPFD_CLOEXEC, 0);
		remote->has_daemon = true;
	} else {
		store_close(remote->store);
		remote->store = NULL;
	}
	control_release(&reply);
	return remote->has_daemon ? 1 : is_trusted(uid) ? -1 : 0;
}

/* With `pid`, a trusted daemon is only identified, and asked nothing. */
static int find_daemon(struct remote *remote, pid_t *pid)
{
	struct control_address *addresses;
	size_t count = control_find(remote->interface.index, &addresses);
	int found = 0;

	/* Twice over: other users' sockets, which may stall, get their turn last. */
	for (size_t turn = 0; turn < 2 * count && !found; turn++) {
		const struct control_address *address =
			&addresses[turn < count ? turn : turn - count];
		struct ucred peer;
		int connection = control_connect(address, &peer);

		if (is_trusted(peer.uid) != (turn < count))
			file_close(&connection);
		if (connection < 0)
			continue;
		remote->address = *address;
		if (pid && (peer.pid == getpid() || is_trusted(peer.uid))) {
			found = peer.pid != getpid();
			close(connection);
		} else {
			found = ask_for_report(remote, connection, peer.uid);
		}
		if (pid && found)
			*pid = peer.pid ?: -1; /* 0 for one in another PID namespace */
	}
	free(addresses);
	return found;
}

pid_t remote_daemon(const struct interface *interface)
{
	struct remote remote = { *interface, .model_fd = -1 };
	pid_t pid = 0;

	find_daemon(&remote, &pid);
	remote_close(&remote);
	return pid;
}

int remote_open(struct remote *remote, const char *interface)
{
	const char *mode;
	int found;

	*remote = (struct remote){ .model_fd = -1 };
	if (interface_find(interface, &remote->interface))
		return -1;
	found = find_daemon(remote, NULL);
	if (!found) {
		found = open_by_hooks(&remote->interface, &remote->store, &mode);
		if (found > 0)
			remote->report = json_pack("{s:s, s:s}", "interface",
						   remote->interface.name, "mode", mode);
	}
	return found < 0 ? err_prefix("%s", interface) : found;
}

int remote_open_attached(struct remote *remote, const char *interface)
{
	int found = remote_open(remote, interface);

	if (!found)
		return err_set("%s: flowbpf is not attached; start it with 'flowbpf attach %s'",
			       interface, interface);
	return found < 0 ? -1 : 0;
}

void remote_close(struct remote *remote)
{
	store_close(remote->store);
	json_decref(remote->report);
	file_close(&remote->model_fd);
	*remote = (struct remote){ .model_fd = -1 };
}

/* The ports of a tap share a table, which goes by the first of them that still exists. */
static bool stands_for_table(const struct remote *remote)
{
	const struct maps_state *state = remote->store->state;

	for (size_t i = 0; i < state->port_count && i < MAPS_MAX_PORTS; i++) {
		struct interface port = { .index = state->port[i].ifindex };

		if (interface_refresh(&port))
			return port.index == remote->interface.index;
	}
	return true;
}

int remote_each(const char *interface, int (*visit)(void *context, struct remote *remote),
		void *context)
{
	struct if_nameindex *all;
	struct remote remote;
	int result = 0, tables = 0;

	if (interface) {
		result = remote_open_attached(&remote, interface) ?: visit(context, &remote);
		remote_close(&remote);
		return result;
	}
	all = if_nameindex();
	for (const struct if_nameindex *one = all; result >= 0 && one && one->if_name; one++) {
		result = remote_open(&remote, one->if_name);
		if (result > 0 && stands_for_table(&remote)) {
			tables++;
			result = visit(context, &remote);
		}
		remote_close(&remote);
	}
	if (all)
		if_freenameindex(all);
	if (result >= 0 && !tables)
		return err_set(
			"flowbpf is attached to no interface here; start it with 'flowbpf attach IFACE'");
	return result < 0 ? -1 : 0;
}

struct judge *remote_judge(const struct remote *remote)
{
	struct judge *judge = judge_open(remote->model_fd, "the daemon's model");

	if (judge && store_read_policy(remote->store, &judge->policy)) {
		judge_close(judge);
		return NULL;
	}
	store_read_classes(remote->store);
	return judge;
}

static int command(struct remote *remote, struct control_message *request)
{
	struct control_message reply;
	struct ucred peer;
	int connection = control_connect(&remote->address, &peer), result;

	control_set_patience(connection, 0);
	result = converse(connection, request, &reply);
	if (!result) {
		json_decref(remote->report);
		take_report(remote, reply.body);
	}
	control_release(&reply);
	return result;
}

int remote_reload(struct remote *remote, json_t *changes, int model_fd)
{
	if (!remote->has_daemon)
		return err_set(
			"%s: no daemon is running; 'flowbpf attach' adopts the table with a new model and policy",
			remote->interface.name);
	return command(remote, &(struct control_message){ json_pack("{s:s, s:O}", "command",
								    "reload", "changes", changes),
							  { model_fd },
							  model_fd >= 0 });
}

int remote_detach(struct remote *remote)
{
	return command(remote,
		       &(struct control_message){ json_pack("{s:s}", "command", "detach") });
}
