#include "export/metrics.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"
#include "export/exposition.h"

/* Limits that keep clients from taking the daemon's descriptors or its time. */
#define MAX_CONNECTIONS 128
#define MAX_CONNECTIONS_OF_ONE 32
#define IDLE_SECONDS 10
#define REST_FACTOR 4 /* a page is served for this many times as long as it took to make */

struct metrics {
	struct MHD_Daemon *server;
	metrics_source source;
	void *context;
	struct MHD_Response *page;
	uint64_t stale_us;
};

static struct MHD_Response *response_of(const char *text, size_t size)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(size, (void *)text, MHD_RESPMEM_MUST_COPY);

	if (response)
		MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
					EXPOSITION_CONTENT_TYPE);
	return response;
}

static void drop_page(struct metrics *metrics)
{
	if (metrics->page)
		MHD_destroy_response(metrics->page);
	metrics->page = NULL;
}

static void make_page(struct metrics *metrics)
{
	uint64_t start_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
	json_t *statuses = metrics->source(metrics->context);
	char *text = NULL;
	size_t size;
	FILE *out = statuses ? mem_stream(&text, &size) : NULL;

	drop_page(metrics);
	if (out) {
		exposition_print(statuses, out);
		if (!fclose(out))
			metrics->page = response_of(text, size);
	}
	json_decref(statuses);
	free(text);
	metrics->stale_us = clock_us(CLOCK_MONOTONIC) +
			    REST_FACTOR * (clock_us(CLOCK_THREAD_CPUTIME_ID) - start_us);
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned int status,
			      const char *why)
{
	struct MHD_Response *response = response_of(why, strlen(why));
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

/* Answering at the first call closes the connection, so no client holds one between scrapes. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *body,
			      size_t *body_size, void **request)
{
	struct metrics *metrics = context;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "use GET\n");
	if (strcmp(url, "/metrics") != 0)
		return refuse(connection, MHD_HTTP_NOT_FOUND,
			      "flowbpf's metrics are at /metrics\n");
	if (clock_us(CLOCK_MONOTONIC) >= metrics->stale_us)
		make_page(metrics);
	if (!metrics->page)
		return refuse(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
			      "cannot read the counters\n");
	return MHD_queue_response(connection, MHD_HTTP_OK, metrics->page);
}

static int listen_at(const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (!bind(fd, address->ai_addr, address->ai_addrlen) && !listen(fd, MAX_CONNECTIONS))
		return fd;
	close(fd);
	return -1;
}

static int listen_on(const char *host, const char *port)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *addresses;
	int status = getaddrinfo(host, port, &hints, &addresses);
	int fd = -1;

	if (status)
		return err_set("cannot find '%s': %s; give an address of this machine", host,
			       gai_strerror(status));
	for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
		fd = listen_at(address);
		if (fd >= 0 || errno == EADDRINUSE)
			break;
	}
	if (fd < 0)
		err_set("cannot listen on port %s of %s: %m; choose another address or port", port,
			host);
	freeaddrinfo(addresses);
	return fd;
}

static int listen_on_endpoint(const char *endpoint)
{
	char *host;
	char *port;
	int fd;

	if (text_split_endpoint(strchr(endpoint, ':') ? endpoint : "", endpoint, &host, &port))
		fd = err_misuse("'%s' is not PORT, ADDR:PORT or [IPV6]:PORT", endpoint);
	else
		fd = listen_on(*host ? host : "127.0.0.1", port);
	free(host);
	free(port);
	return fd < 0 ? err_prefix("--metrics") : fd;
}

struct metrics *metrics_open(const char *endpoint)
{
	int fd = listen_on_endpoint(endpoint);
	struct metrics *metrics;

	if (fd < 0)
		return NULL;
	metrics = mem_alloc(1, sizeof(*metrics));
	metrics->server = MHD_start_daemon(
		MHD_USE_EPOLL, 0, NULL, NULL, answer, metrics, MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, MHD_OPTION_PER_IP_CONNECTION_LIMIT,
		MAX_CONNECTIONS_OF_ONE, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
		MHD_OPTION_END);
	if (metrics->server)
		return metrics;
	err_set("--metrics: cannot start the HTTP server: %m");
	free(metrics);
	return NULL;
}

void metrics_close(struct metrics *metrics)
{
	if (!metrics)
		return;
	MHD_stop_daemon(metrics->server);
	drop_page(metrics);
	free(metrics);
}

int metrics_fd(const struct metrics *metrics)
{
	return MHD_get_daemon_info(metrics->server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

void metrics_run(struct metrics *metrics, metrics_source source, void *context)
{
	metrics->source = source;
	metrics->context = context;
	MHD_run(metrics->server);
}
