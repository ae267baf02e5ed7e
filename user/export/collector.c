#include "export/collector.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"
#include "export/outbox.h"

#define IPFIX_PORT "4739"
#define CONNECT_MS 2000
/* Another host refuses UDP by ICMP, which takes a round trip, and only about once a second. */
#define REFUSAL_MS 200
#define REFUSAL_INTERVAL_US 1200000

static int resolve(const struct collector *collector, struct addrinfo **addresses)
{
	const struct addrinfo hints = { .ai_socktype = collector->tcp ? SOCK_STREAM : SOCK_DGRAM };

	return getaddrinfo(collector->host, collector->port, &hints, addresses);
}

int collector_parse(struct collector *collector, const char *text)
{
	bool tcp = strncmp(text, "tcp://", 6) == 0, udp = strncmp(text, "udp://", 6) == 0;
	struct addrinfo *addresses;
	int error;

	*collector = (struct collector){ .tcp = tcp, .fd = -1 };
	if (text_split_endpoint(tcp || udp ? text + 6 : text, IPFIX_PORT, &collector->host,
				&collector->port) ||
	    !*collector->host)
		return err_misuse("--ipfix: '%s' is not HOST:PORT, [IPV6]:PORT or tcp://HOST:PORT",
				  text);
	error = resolve(collector, &addresses);
	if (error)
		return err_set("--ipfix: cannot find %s: %s; give its address", collector->host,
			       gai_strerror(error));
	for (const struct addrinfo *address = addresses; address; address = address->ai_next)
		collector->address_count++;
	freeaddrinfo(addresses);
	return 0;
}

static int disconnect(struct collector *collector, int error)
{
	if (collector->fd >= 0)
		close(collector->fd);
	collector->fd = -1;
	return error;
}

void collector_free(struct collector *collector)
{
	disconnect(collector, 0);
	free(collector->host);
	free(collector->port);
}

static int take_error(struct collector *collector)
{
	socklen_t size = sizeof(int);
	int error = 0;

	getsockopt(collector->fd, SOL_SOCKET, SO_ERROR, &error, &size);
	return error ? disconnect(collector, error) : 0;
}

static bool is_this_host(int fd)
{
	struct sockaddr_storage ends[2] = { 0 };
	socklen_t sizes[2] = { sizeof(ends[0]), sizeof(ends[1]) };

	if (getsockname(fd, (struct sockaddr *)&ends[0], &sizes[0]) ||
	    getpeername(fd, (struct sockaddr *)&ends[1], &sizes[1]))
		return false;
	/* The port has the same place in both families. */
	((struct sockaddr_in *)&ends[0])->sin_port = ((struct sockaddr_in *)&ends[1])->sin_port;
	return memcmp(&ends[0], &ends[1], sizes[0]) == 0;
}

/* Silence means that the collector is there only if its host would have refused by now. */
static void wait_until_refusable(const struct collector *collector)
{
	uint64_t since_us = clock_us(CLOCK_MONOTONIC) - collector->sent_us;

	if (collector->sent_us && since_us < REFUSAL_INTERVAL_US)
		usleep(REFUSAL_INTERVAL_US - since_us);
}

static int connect_to(struct collector *collector, const struct addrinfo *address)
{
	struct pollfd ready = { .events = POLLOUT };

	collector->fd = ready.fd =
		socket(address->ai_family, address->ai_socktype | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (ready.fd < 0 ||
	    (connect(ready.fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS))
		return disconnect(collector, errno);
	return poll(&ready, 1, CONNECT_MS) < 1 ? disconnect(collector, ETIMEDOUT)
					       : take_error(collector);
}

/* The name is looked up each time, since a collector may move. */
int collector_connect(struct collector *collector)
{
	struct addrinfo *addresses, *address;
	int error;

	if (resolve(collector, &addresses))
		return EHOSTUNREACH;
	address = addresses;
	for (size_t skip = collector->attempts++ % collector->address_count; skip; skip--)
		address = address->ai_next ?: addresses;
	error = connect_to(collector, address);
	freeaddrinfo(addresses);
	collector->unproven = !error && !collector->tcp && !is_this_host(collector->fd);
	if (collector->unproven)
		wait_until_refusable(collector);
	return error;
}

int collector_send(struct collector *collector, const void *message, size_t size, size_t *done)
{
	struct pollfd ready = { collector->fd, POLLOUT | POLLRDHUP };
	ssize_t sent;

	if (poll(&ready, 1, OUTBOX_WAIT_MS) < 1)
		return EAGAIN;
	/* A write to a peer that has hung up would succeed once, and be lost. */
	if (ready.revents & POLLRDHUP)
		return disconnect(collector, ECONNRESET);
	sent = send(collector->fd, (const char *)message + *done, size - *done, MSG_NOSIGNAL);
	if (sent < 0)
		return errno == EAGAIN ? EAGAIN : disconnect(collector, errno);
	*done += sent;
	if (collector->tcp)
		return 0;
	collector->sent_us = clock_us(CLOCK_MONOTONIC);
	if (collector->unproven)
		poll(&(struct pollfd){ collector->fd }, 1, REFUSAL_MS);
	collector->unproven = false;
	return take_error(collector);
}
