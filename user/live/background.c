#include "live/background.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/err.h"
#include "base/file.h"

static int ready[2] = { -1, -1 };

int background_begin(void)
{
	pid_t child = pipe2(ready, O_CLOEXEC) ? -1 : fork();
	int status;
	char byte;

	if (child < 0)
		return err_set("cannot start the daemon: %m");
	file_close(&ready[child ? 1 : 0]);
	if (!child)
		return setsid() < 0 ? err_set("cannot leave the terminal: %m") : 0;
	if (read(ready[0], &byte, 1) == 1)
		return 1;
	if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
		return err_set(
			"the daemon died while starting; run it without --daemon to see why");
	/* It has said why. */
	_exit(WEXITSTATUS(status));
}

static bool is_file(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISREG(status.st_mode);
}

void background_ready(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	/* Whoever reads a pipe would otherwise wait for the daemon to end. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fd == STDIN_FILENO || !is_file(fd))
			dup2(null, fd);
	file_close(&null);
	err_use_syslog();
	file_write_all(ready[1], "", 1);
	file_close(&ready[1]);
}
