#include "live/daemon.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "export/metrics.h"
#include "live/remote.h"
#include "live/service.h"

#define REFRESH_US 500000 /* how soon a renamed or deleted interface is noticed */
#define MAX_EVENTS 64
#define NO_POST UINT32_MAX

/* A station, or the gap that it left, with a listening socket for each port. */
struct post {
	struct station *station;
	int listener[MAPS_MAX_PORTS];
	size_t listeners;
};

struct daemon {
	struct sink *sinks;
	struct metrics *metrics;
	struct post *post;
	size_t post_count;
	size_t running;
	struct summary finished; /* by stations that have stopped */
	int epoll;
	int signals;
	int last_detach; /* the command that waits for the sinks to close, or -1 */
	uint64_t refresh_us;
	bool stopping;
};

static sigset_t held_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	return signals;
}

void daemon_hold_signals(void)
{
	sigset_t signals = held_signals();

	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

/* An event carries the descriptor, and the post that it listens for. */
static int watch(const struct daemon *daemon, int fd, uint32_t events, uint32_t post)
{
	struct epoll_event event = { events, { .u64 = (uint64_t)post << 32 | (uint32_t)fd } };

	if (epoll_ctl(daemon->epoll, EPOLL_CTL_ADD, fd, &event))
		return err_set("cannot wait for events: %m");
	return 0;
}

/* Listening comes before looking, so of two daemons that start together neither misses the other.
 */
static int claim_ports(struct daemon *daemon, struct post *post)
{
	const struct wiring *wiring = &post->station->wiring;

	while (post->listeners < wiring->count) {
		const struct interface *interface = &wiring->hooks[post->listeners].interface;
		int listener = control_listen(interface->index);
		pid_t other;

		if (listener < 0)
			return -1;
		post->listener[post->listeners++] = listener;
		other = remote_daemon(interface);
		if (other)
			return err_set(
				"%s: flowbpf is already attached, as process %d; use 'flowbpf reload' or 'flowbpf detach'",
				interface->name, other);
		if (watch(daemon, listener, EPOLLIN, post - daemon->post))
			return -1;
	}
	return 0;
}

static int start_post(struct daemon *daemon, struct post *post)
{
	struct station *station = post->station;

	if (station_start(station))
		return -1;
	daemon->running++;
	/* An adopted tap may have brought more ports. */
	if (claim_ports(daemon, post) ||
	    watch(daemon, harvest_fd(station->harvest), EPOLLIN | EPOLLET, NO_POST))
		return -1;
	err_note("%s: metering with %s%s", station->name,
		 station->wiring.hooks[0].hook[HOOK_XDP].attached ? "XDP" : "TC ingress",
		 station->wiring.tap ? ", as a tap" : " and TC egress");
	return 0;
}

static void close_post(struct daemon *daemon, struct post *post)
{
	const struct summary *finished = &post->station->finished;

	for (size_t i = 0; i < finished->classes.count; i++)
		summary_add(&daemon->finished, finished->classes.name[i], finished->line[i].flows,
			    finished->line[i].bytes);
	if (post->station->harvest)
		epoll_ctl(daemon->epoll, EPOLL_CTL_DEL, harvest_fd(post->station->harvest), NULL);
	while (post->listeners)
		close(post->listener[--post->listeners]);
	station_free(post->station);
	post->station = NULL;
}

static int flush_sinks(const struct daemon *daemon)
{
	for (struct sink *sink = daemon->sinks; sink; sink = sink->next)
		if (sink->flush(sink))
			return -1;
	return 0;
}

/* A whole table comes at once when it is emptied, and is worth waiting for. */
static void set_patient(const struct sink *sink, bool patient)
{
	for (; sink; sink = sink->next)
		outbox_set_patient(sink->outbox, patient);
}

/* Returns `result`, or a failure to close. */
static int close_sinks(struct sink *sink, int result)
{
	while (sink) {
		struct sink *next = sink->next;

		outbox_set_patient(sink->outbox, true);
		result |= sink->close(sink, result);
		sink = next;
	}
	return result;
}

static void note_losses(const struct station *station)
{
	struct maps_counts counts;

	if (!store_read_counts(station->store, &counts) &&
	    (counts.packets[PACKET_MISSED] || counts.evicted))
		err_note(
			"%s: the table was full: %llu packets passed unmetered, and %llu unanswered flows were ended early; raise --max-flows",
			station->name, counts.packets[PACKET_MISSED], counts.evicted);
}

static int stop_post(struct daemon *daemon, struct post *post)
{
	int result;

	set_patient(daemon->sinks, true);
	result = station_stop(post->station);
	set_patient(daemon->sinks, false);
	note_losses(post->station);
	close_post(daemon, post);
	daemon->running--;
	return result;
}

/* A failed start leaves an adopted table as it found it: attached, with its policy in force. */
static int finish(struct daemon *daemon, int result, bool started)
{
	for (struct post *post = daemon->post; post < daemon->post + daemon->post_count; post++) {
		if (post->station && post->station->regime.judge &&
		    (started || !post->station->adopted))
			result |= stop_post(daemon, post);
		else if (post->station)
			close_post(daemon, post);
	}
	result = close_sinks(daemon->sinks, result);
	metrics_close(daemon->metrics);
	summary_print(&daemon->finished);
	if (daemon->last_detach >= 0)
		service_confirm(daemon->last_detach, result);
	file_close(&daemon->last_detach);
	file_close(&daemon->signals);
	file_close(&daemon->epoll);
	summary_free(&daemon->finished);
	free(daemon->post);
	free(daemon);
	return result;
}

struct daemon *daemon_start(const struct station_setup *setup, const char *const *interfaces,
			    size_t count)
{
	struct daemon *daemon = mem_alloc(1, sizeof(*daemon));
	sigset_t signals = held_signals();
	int result;

	daemon->sinks = setup->sinks;
	daemon->metrics = setup->metrics;
	daemon->post_count = setup->tap ? 1 : count;
	daemon->post = mem_alloc(daemon->post_count, sizeof(*daemon->post));
	daemon->epoll = epoll_create1(EPOLL_CLOEXEC);
	daemon->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	daemon->last_detach = -1;
	result = watch(daemon, daemon->signals, EPOLLIN, NO_POST);
	if (!result && daemon->metrics)
		result = watch(daemon, metrics_fd(daemon->metrics), EPOLLIN, NO_POST);

	for (size_t i = 0; !result && i < daemon->post_count; i++) {
		struct post *post = &daemon->post[i];

		post->station = station_new(setup, interfaces + i, setup->tap ? count : 1);
		result = post->station ? claim_ports(daemon, post) : -1;
		for (const struct post *other = daemon->post; !result && other < post; other++)
			if (other->station->wiring.hooks[0].interface.index ==
			    post->station->wiring.hooks[0].interface.index)
				result = err_misuse("%s is named twice", interfaces[i]);
	}
	for (size_t i = 0; !result && i < daemon->post_count; i++)
		result = start_post(daemon, &daemon->post[i]);
	if (!result)
		return daemon;
	finish(daemon, result, false);
	return NULL;
}

/* A blocked signal arrives even if nohup has had it ignored. */
static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

static int take_signal(struct daemon *daemon)
{
	struct signalfd_siginfo caught;
	bool reopened = false;

	if (read(daemon->signals, &caught, sizeof(caught)) != sizeof(caught))
		return 0;
	if (caught.ssi_signo != SIGHUP) {
		daemon->stopping = true;
		return 0;
	}
	for (struct sink *sink = daemon->sinks; sink; sink = sink->next) {
		if (sink->reopen && sink->reopen(sink))
			return -1;
		reopened |= !!sink->reopen;
	}
	daemon->stopping |= !reopened && !is_ignored(SIGHUP);
	return 0;
}

static int take_command(struct daemon *daemon, struct post *post, int listener)
{
	int connection = post->station ? control_accept(listener) : -1, result = 0;

	if (connection >= 0 && service_answer(post->station, connection)) {
		result = stop_post(daemon, post) ?: flush_sinks(daemon);
		if (!daemon->running) {
			daemon->last_detach = connection;
			return result;
		}
		for (const struct sink *sink = daemon->sinks; sink; sink = sink->next)
			outbox_wait(sink->outbox);
		service_confirm(connection, result);
	}
	file_close(&connection);
	return result;
}

static json_t *list_statuses(void *context)
{
	const struct daemon *daemon = context;
	json_t *statuses = json_array();

	for (const struct post *post = daemon->post; post < daemon->post + daemon->post_count;
	     post++) {
		if (post->station &&
		    json_array_append_new(statuses, service_status(post->station))) {
			json_decref(statuses);
			return NULL;
		}
	}
	return statuses;
}

static int wait_for_events(struct daemon *daemon, int timeout_ms)
{
	struct epoll_event events[MAX_EVENTS];
	int count = epoll_wait(daemon->epoll, events, MAX_EVENTS, timeout_ms), result = 0;

	if (count < 0 && errno != EINTR)
		return err_set("cannot wait for events: %m");
	for (int i = 0; !result && i < count; i++) {
		uint32_t post = events[i].data.u64 >> 32;
		int fd = (int)events[i].data.u64;

		if (post != NO_POST)
			result = take_command(daemon, &daemon->post[post], fd);
		else if (fd == daemon->signals)
			result = take_signal(daemon);
	}
	if (!result && daemon->metrics)
		metrics_run(daemon->metrics, list_statuses, daemon);
	return result;
}

/* Returns 1 if more is waiting. */
static int harvest_posts(struct daemon *daemon)
{
	uint64_t now_us = clock_us(CLOCK_MONOTONIC);
	bool refresh = now_us >= daemon->refresh_us;
	int more = 0;

	if (refresh)
		daemon->refresh_us = now_us + REFRESH_US;
	for (struct post *post = daemon->post;
	     more >= 0 && post < daemon->post + daemon->post_count; post++) {
		if (!post->station)
			continue;
		if (refresh && !station_refresh(post->station)) {
			err_note("%s: the interface is gone", post->station->name);
			more |= stop_post(daemon, post);
		} else {
			more |= harvest_run(post->station->harvest);
		}
	}
	return more < 0 || flush_sinks(daemon) ? -1 : more;
}

int daemon_run(struct daemon *daemon)
{
	int more = 1;

	while (more >= 0 && daemon->running && !daemon->stopping)
		more = wait_for_events(daemon, more ? 0 : HARVEST_PERIOD_MS)
			       ?: harvest_posts(daemon);
	return finish(daemon, more < 0 ? -1 : 0, true);
}

int daemon_clear(const struct station_setup *setup, const char *interface)
{
	struct station *station = station_new(setup, &interface, 1);
	int result;

	set_patient(setup->sinks, true);
	result = station ? station_clear(station) : -1;
	station_free(station);
	return close_sinks(setup->sinks, result);
}
