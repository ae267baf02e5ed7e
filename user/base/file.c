#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

#define READ_STEP 65536

char *file_read(const char *path, size_t max_bytes, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t capacity = 0;
	struct stat status;
	char *data = NULL;
	ssize_t got = -1;

	*size = 0;
	if (fd >= 0 && !fstat(fd, &status) && (size_t)status.st_size > max_bytes)
		*size = status.st_size;
	while (fd >= 0 && *size <= max_bytes) {
		mem_reserve(data, capacity, *size + READ_STEP);
		got = read(fd, data + *size, capacity - *size - 1);
		if (got <= 0)
			break;
		*size += got;
	}
	if (*size > max_bytes)
		err_set("%s is larger than the limit of %zu MiB", path, max_bytes >> 20);
	else if (got < 0)
		err_set("cannot read %s: %m", path);
	if (fd >= 0)
		close(fd);
	if (got) {
		free(data);
		return NULL;
	}
	data[*size] = '\0';
	return data;
}

char *file_read_all(int fd, size_t max_bytes, size_t *size)
{
	off_t end = lseek(fd, 0, SEEK_END);
	char *data;

	if (end < 0 || (size_t)end > max_bytes) {
		err_set("cannot read a file that another process sent");
		return NULL;
	}
	data = mem_alloc(end + 1, 1);
	*size = MAX(pread(fd, data, end, 0), 0);
	return data;
}

void file_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

int file_in_memory(const void *data, size_t size)
{
	int fd = memfd_create("flowbpf", MFD_CLOEXEC);

	if (fd >= 0 && !file_write_all(fd, data, size))
		return fd;
	err_set("cannot make a file in memory: %m");
	file_close(&fd);
	return -1;
}

int file_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = write(fd, (const char *)data + done, size - done);

		if (wrote < 0 && errno != EINTR)
			return -1;
		if (wrote > 0)
			done += wrote;
	}
	return 0;
}

static int write_in_place(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int result = fd < 0 ? -1 : file_write_all(fd, data, size);

	if (fd >= 0)
		close(fd);
	return result;
}

static int write_and_rename(const char *path, mode_t mode, const void *data, size_t size)
{
	char *draft = mem_printf("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);
	int result = fd < 0 ? -1 : 0;

	if (!result && (fchmod(fd, mode) || file_write_all(fd, data, size) || fsync(fd) ||
			rename(draft, path))) {
		unlink(draft);
		result = -1;
	}
	if (fd >= 0)
		close(fd);
	free(draft);
	return result;
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

int file_replace(const char *path, const void *data, size_t size)
{
	struct stat old;
	int result;

	if (strcmp(path, "-") == 0) {
		result = file_write_all(STDOUT_FILENO, data, size);
	} else if (stat(path, &old)) {
		result = write_and_rename(path, new_file_mode(), data, size);
	} else if (S_ISREG(old.st_mode)) {
		char *target = realpath(path, NULL);

		result = write_and_rename(target ?: path, old.st_mode & 0777, data, size);
		free(target);
	} else {
		result = write_in_place(path, data, size);
	}
	if (result)
		return err_set("cannot write %s: %m; %s", path,
			       errno == ENOSPC ? "free some space" : "choose another path");
	return 0;
}
