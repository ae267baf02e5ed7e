#include "live/control.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>
#include <sys/random.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"

#define NAME_PREFIX "flowbpf/%" PRIu32 "/"
#define BACKLOG 64
#define PATIENCE_SECONDS 1 /* a command sends its request as soon as it has connected */
#define MAX_BODY_BYTES (16 << 20)

/* The body travels as a file in memory, ahead of the other descriptors, so any size fits. */
union descriptors {
	struct cmsghdr header;
	char room[CMSG_SPACE((CONTROL_MAX_FDS + 1) * sizeof(int))];
};

static socklen_t socket_address(const char *name, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return stpcpy(address->sun_path + 1, name) - (char *)address;
}

int control_listen(uint32_t ifindex)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct control_address own;
	struct sockaddr_un address;
	uint64_t secret = 0;

	if (getrandom(&secret, sizeof(secret), GRND_INSECURE) == sizeof(secret)) {
		snprintf(own.name, sizeof(own.name), NAME_PREFIX "%016" PRIx64, ifindex, secret);
		if (!bind(fd, (struct sockaddr *)&address, socket_address(own.name, &address)) &&
		    !listen(fd, BACKLOG))
			return fd;
	}
	err_set("cannot listen for commands: %m");
	file_close(&fd);
	return -1;
}

static struct ucred peer_of(int connection)
{
	struct ucred peer = { .uid = -1 };
	socklen_t size = sizeof(peer);

	getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer;
}

int control_accept(int listener)
{
	int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	uid_t uid;

	if (connection < 0)
		return -1;
	control_set_patience(connection, PATIENCE_SECONDS);
	uid = peer_of(connection).uid;
	if (uid && uid != geteuid())
		file_close(&connection);
	return connection;
}

size_t control_find(uint32_t ifindex, struct control_address **found)
{
	FILE *sockets = fopen("/proc/thread-self/net/unix", "re");
	char prefix[32], line[512], flags[16];
	struct control_address address;
	size_t count = 0, capacity = 0;

	*found = NULL;
	snprintf(prefix, sizeof(prefix), NAME_PREFIX, ifindex);
	while (sockets && fgets(line, sizeof(line), sockets)) {
		/* The fourth field has this flag only for a socket that listens. */
		if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s @%63s", flags, address.name) != 2 ||
		    strcmp(flags, "00010000") != 0 ||
		    strncmp(address.name, prefix, strlen(prefix)) != 0)
			continue;
		mem_reserve(*found, capacity, count + 1);
		(*found)[count++] = address;
	}
	if (sockets)
		fclose(sockets);
	return count;
}

int control_connect(const struct control_address *to, struct ucred *peer)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;

	control_set_patience(fd, PATIENCE_SECONDS);
	if (connect(fd, (struct sockaddr *)&address, socket_address(to->name, &address)))
		file_close(&fd);
	*peer = peer_of(fd);
	return fd;
}

void control_set_patience(int connection, unsigned int seconds)
{
	struct timeval limit = { .tv_sec = seconds };

	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
}

int control_send(int connection, const struct control_message *message)
{
	char *text = json_dumps(message->body, JSON_COMPACT);
	int body = file_in_memory(text ?: "", strlen(text ?: ""));
	size_t size = (message->fd_count + 1) * sizeof(int);
	union descriptors fds = { { CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr header = { .msg_iov = &(struct iovec){ "", 1 },
				 .msg_iovlen = 1,
				 .msg_control = &fds,
				 .msg_controllen = CMSG_SPACE(size) };
	int result = body < 0 ? -1 : 0;

	memcpy(CMSG_DATA(&fds.header), &body, sizeof(int));
	memcpy(CMSG_DATA(&fds.header) + sizeof(int), message->fd, size - sizeof(int));
	if (!result && sendmsg(connection, &header, MSG_NOSIGNAL) < 0)
		result = err_set("cannot reach the daemon: %m");
	file_close(&body);
	free(text);
	return result;
}

void control_send_error(int connection)
{
	struct control_message reply = {
		json_pack("{s:o, s:b}", "error",
			  json_string(err_text()) ?: json_string("it failed"), "misuse",
			  err_is_misuse()),
	};

	control_send(connection, &reply);
	json_decref(reply.body);
}

static int read_body(int fd, struct control_message *message)
{
	size_t size;
	char *text = file_read_all(fd, MAX_BODY_BYTES, &size);
	const char *error;

	message->body = text ? json_loadb(text, size, 0, NULL) : NULL;
	free(text);
	error = json_string_value(json_object_get(message->body, "error"));
	if (error && json_is_true(json_object_get(message->body, "misuse")))
		return err_misuse("%s", error);
	if (error || !json_is_object(message->body))
		return err_set("%s", error ?: "a message between flowbpf processes is damaged");
	return 0;
}

int control_receive(int connection, struct control_message *message)
{
	union descriptors fds = { 0 };
	char byte;
	struct msghdr header = { .msg_iov = &(struct iovec){ &byte, 1 },
				 .msg_iovlen = 1,
				 .msg_control = &fds,
				 .msg_controllen = CMSG_LEN(sizeof(message->fd) + sizeof(int)) };
	int body, result;

	*message = (struct control_message){ 0 };
	if (recvmsg(connection, &header, MSG_CMSG_CLOEXEC) <= 0 || !header.msg_controllen ||
	    fds.header.cmsg_type != SCM_RIGHTS || fds.header.cmsg_len < CMSG_LEN(sizeof(int)))
		return err_set("the daemon gave no answer; see whether it has stopped or ended");
	message->fd_count = (fds.header.cmsg_len - CMSG_LEN(sizeof(int))) / sizeof(int);
	memcpy(&body, CMSG_DATA(&fds.header), sizeof(int));
	memcpy(message->fd, CMSG_DATA(&fds.header) + sizeof(int), message->fd_count * sizeof(int));
	result = read_body(body, message);
	close(body);
	return result;
}

void control_release(struct control_message *message)
{
	while (message->fd_count)
		close(message->fd[--message->fd_count]);
	json_decref(message->body);
	message->body = NULL;
}
