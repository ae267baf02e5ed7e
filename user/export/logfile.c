#include "export/logfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

#define NEW_FILE_MODE 0640

struct logfile {
	char *path; /* absolute, as a daemon changes folder; NULL for standard output */
	struct outbox *outbox;
	atomic_bool reopen;
	atomic_bool abandoned;

	/* The courier's. */
	int fd;
	bool regular;
	bool begun; /* this file has had its header */
	char *header;
};

static int open_path(struct logfile *log)
{
	int fd = log->path ? open(log->path,
				  O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
				  NEW_FILE_MODE)
			   : STDOUT_FILENO;
	struct stat status;

	if (fd < 0)
		return errno;
	if (log->path && log->fd >= 0)
		close(log->fd);
	log->fd = fd;
	log->regular = !fstat(fd, &status) && S_ISREG(status.st_mode);
	log->begun = false;
	return 0;
}

static size_t count_lines(const char *data, size_t size)
{
	size_t lines = 0;

	for (const char *at = data; (at = memchr(at, '\n', data + size - at)); at++)
		lines++;
	return lines;
}

/* The length of the whole lines in `size` bytes. */
static size_t whole_lines(const char *data, size_t size)
{
	const char *last = memrchr(data, '\n', size);

	return last ? last + 1 - data : 0;
}

static void advance(struct outbox_parcel *parcel, size_t size)
{
	parcel->records -= size == parcel->size
				   ? parcel->records
				   : MIN(parcel->records, count_lines(parcel->data, size));
	parcel->data += size;
	parcel->size -= size;
}

/* When the disk fills up inside a line, that line is taken back. */
static int write_file(struct logfile *log, struct outbox_parcel *parcel)
{
	ssize_t wrote = write(log->fd, parcel->data, parcel->size);
	size_t whole;
	off_t end;

	if (wrote < 0)
		return -errno;
	whole = whole_lines(parcel->data, wrote);
	advance(parcel, whole);
	if (whole == (size_t)wrote)
		return 0;
	end = lseek(log->fd, (off_t)whole - wrote, SEEK_CUR);
	return end < 0 || ftruncate(log->fd, end) ? -errno : -ENOSPC;
}

/* A pipe that polls as writable takes PIPE_BUF bytes at once, and unmixed with other writers'. */
static int write_stream(struct logfile *log, struct outbox_parcel *parcel)
{
	struct pollfd room = { log->fd, POLLOUT };
	size_t size = MIN(parcel->size, PIPE_BUF);
	ssize_t wrote;

	if (poll(&room, 1, OUTBOX_WAIT_MS) < 1)
		return EAGAIN;
	wrote = write(log->fd, parcel->data, whole_lines(parcel->data, size) ?: size);
	if (wrote >= 0) {
		advance(parcel, wrote);
		return 0;
	}
	if (errno == EPIPE && log->path) {
		log->begun = false; /* for the named pipe's next reader */
		return EPIPE;
	}
	log->abandoned = errno == EPIPE;
	return errno == EAGAIN ? EAGAIN : -errno;
}

static int write_some(struct logfile *log, struct outbox_parcel *parcel)
{
	return log->regular ? write_file(log, parcel) : write_stream(log, parcel);
}

static int write_text(struct logfile *log, const char *text)
{
	struct outbox_parcel parcel = { text, strlen(text) };
	int result = 0;

	while (parcel.size && !result)
		result = write_some(log, &parcel);
	return result;
}

/* Whether the file has `text` at `offset`. */
static bool holds(const struct logfile *log, off_t offset, const char *text)
{
	int fd = open(log->path, O_RDONLY | O_CLOEXEC);
	ssize_t size = strlen(text);
	char *found = mem_alloc(size, 1);
	bool same = pread(fd, found, size, offset) == size && memcmp(found, text, size) == 0;

	if (fd >= 0)
		close(fd);
	free(found);
	return same;
}

/* Ends a line that a crash left open, and writes the header unless the file starts with it. */
static int begin_file(struct logfile *log)
{
	off_t size = log->regular && log->path ? lseek(log->fd, 0, SEEK_END) : 0;
	int result = size > 0 && !holds(log, size - 1, "\n") ? write_text(log, "\n") : 0;

	if (!result && log->header && !(size > 0 && holds(log, 0, log->header)))
		result = write_text(log, log->header);
	log->begun = !result;
	return result;
}

static int deliver(void *context, struct outbox_parcel *parcel)
{
	struct logfile *log = context;
	int result = 0;

	if (atomic_exchange(&log->reopen, false) || log->fd < 0)
		result = open_path(log);
	if (result && log->fd < 0)
		return result == ENXIO ? EPIPE : result;
	if (result)
		err_note("cannot reopen %s: %s; writing on to the old file", log->path,
			 strerror(result));
	if (!parcel->records) {
		if (parcel->size) {
			free(log->header);
			log->header = mem_printf("%.*s", (int)parcel->size, parcel->data);
			log->begun = false;
		}
		parcel->size = 0;
		/* A failure is met again, and counted, with the first rows. */
		if (!log->begun)
			begin_file(log);
		return 0;
	}
	/* logrotate's copytruncate empties the file in place. */
	if (log->regular && log->path && lseek(log->fd, 0, SEEK_END) == 0)
		log->begun = false;
	return (log->begun ? 0 : begin_file(log)) ?: write_some(log, parcel);
}

static char *absolute_path(const char *path)
{
	char *folder = *path == '/' ? NULL : get_current_dir_name();
	char *result = folder ? mem_printf("%s/%s", folder, path) : mem_string(path);

	free(folder);
	return result;
}

struct logfile *logfile_open(const char *path)
{
	struct logfile *log = mem_alloc(1, sizeof(*log));
	int error;

	log->fd = -1;
	log->path = path && strcmp(path, "-") != 0 ? absolute_path(path) : NULL;
	log->outbox = outbox_open(log->path ?: "standard output", deliver, log);
	error = open_path(log);
	/* A named pipe may get its reader later. */
	if (!error || error == ENXIO)
		return log;
	err_set("cannot write %s: %s; choose another path", log->path ?: "standard output",
		strerror(error));
	logfile_close(log);
	return NULL;
}

int logfile_write(void *logfile, const char *data, size_t size, size_t rows)
{
	struct logfile *log = logfile;

	outbox_put(log->outbox, (struct outbox_parcel){ data, size, rows });
	return 0;
}

int logfile_match(void *logfile, const char *header, size_t size, size_t rows)
{
	const struct logfile *log = logfile;
	char *text = mem_printf("%.*s", (int)size, header);
	bool fits = !log->regular || !log->path || lseek(log->fd, 0, SEEK_END) <= 0 ||
		    access(log->path, R_OK) || holds(log, 0, text);

	free(text);
	return fits ? 0
		    : err_set("%s holds other columns or another format; move it away, or choose another path",
			      log->path);
}

int logfile_check(const struct logfile *log)
{
	return log->abandoned ? err_set("nothing reads standard output any more; use --output FILE")
			      : 0;
}

void logfile_reopen(struct logfile *log)
{
	log->reopen = true;
	outbox_put(log->outbox, (struct outbox_parcel){ "" });
}

struct outbox *logfile_outbox(struct logfile *log)
{
	return log->outbox;
}

int logfile_close(struct logfile *log)
{
	int result;

	if (!log)
		return 0;
	result = outbox_close(log->outbox);
	if (log->path && log->fd >= 0)
		close(log->fd);
	free(log->path);
	free(log->header);
	free(log);
	return result;
}
