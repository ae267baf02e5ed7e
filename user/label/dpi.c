#include "label/dpi.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "base/mem.h"

#define PROGRAM "ndpiReader"
#define FD_PATH_BYTES 32

/* The capture's bytes, unpacked if it is gzipped, since ndpiReader cannot do that. */
static FILE *open_plain(const char *capture)
{
	gzFile packed = gzopen(capture, "re");
	bool direct = !packed || gzdirect(packed);
	FILE *plain = direct ? fopen(capture, "r") : tmpfile();
	char block[1 << 16];
	int got;

	while (plain && !direct && (got = gzread(packed, block, sizeof(block))) > 0)
		fwrite(block, 1, got, plain);
	gzclose(packed);
	if (plain && !fflush(plain) && !ferror(plain))
		return plain;
	err_set("cannot hand %s to " PROGRAM ": %m", capture);
	if (plain)
		fclose(plain);
	return NULL;
}

/* It gets descriptors, because it takes a name for an interface, or for a list at its commas. */
static int run(const char *capture, char *from, char *to)
{
	char *argv[] = { PROGRAM, "-q", "-i", from, "-C", to, NULL };
	posix_spawn_file_actions_t quiet;
	int status = -1;
	pid_t child;

	posix_spawn_file_actions_init(&quiet);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&quiet, fd, "/dev/null", O_RDWR, 0);
	errno = posix_spawnp(&child, PROGRAM, &quiet, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&quiet);
	if (errno)
		return err_set("cannot run " PROGRAM ": %m; install it (Debian: libndpi-bin), "
			       "or use another --label-by");
	if (waitpid(child, &status, 0) < 0 || status)
		return err_set(PROGRAM " failed on %s; '" PROGRAM " -i FILE' shows why, and "
				       "'editcap -F pcap' converts what it cannot read",
			       capture);
	return 0;
}

struct join *dpi_label(const char *capture, const char *column)
{
	FILE *plain = open_plain(capture);
	int rows = plain ? memfd_create("labels", 0) : -1;
	struct join *join = NULL;
	char from[FD_PATH_BYTES];
	char to[FD_PATH_BYTES];

	if (rows >= 0) {
		snprintf(from, sizeof(from), "/proc/self/fd/%d", fileno(plain));
		snprintf(to, sizeof(to), "/proc/self/fd/%d", rows);
		if (!run(capture, from, to)) {
			join = join_read(&(const char *){ to }, 1, column);
			if (!join)
				err_prefix("the output of " PROGRAM " for %s", capture);
		}
		close(rows);
	} else if (plain) {
		err_set("cannot make room for the output of " PROGRAM ": %m");
	}
	if (plain)
		fclose(plain);
	return join;
}
