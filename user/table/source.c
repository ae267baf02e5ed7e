/* Brings a table's bytes into memory. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/mem.h"
#include "table/layout.h"

#define READ_STEP (1 << 20)

/* The file goes over a mapping that is a little longer, which supplies the padding. */
static int map_file(struct table *table, int fd, size_t size)
{
	char *text =
		mmap(NULL, size + NUMBER_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (text == MAP_FAILED)
		return err_set("cannot read %s: %m", table->path);
	table->text = text;
	table->size = size;
	table->mapped = true;
	if (mmap(text, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED)
		return err_set("cannot read %s: %m", table->path);
	return 0;
}

/* Such a line is refused later on, so there is no point in reading more. */
static bool ends_in_endless_line(const struct table *table)
{
	const size_t span = TABLE_MAX_LINE_BYTES + 1;
	const char *end = table->text + table->size;

	return table->size >= span && !memchr(end - span, '\n', span) &&
	       !memchr(end - span, '\r', span);
}

static int read_stream(struct table *table, gzFile stream)
{
	size_t capacity = 0;
	int status;
	int got;

	do {
		mem_reserve(table->text, capacity, table->size + READ_STEP + NUMBER_PADDING);
		got = gzread(stream, table->text + table->size, READ_STEP);
		table->size += got > 0 ? got : 0;
		if (table->size > TABLE_MAX_STREAM_BYTES)
			return err_set("%s yields more than %llu GiB; save it as a plain file",
				       table->path, TABLE_MAX_STREAM_BYTES >> 30);
	} while (got == READ_STEP && !ends_in_endless_line(table));
	memset(table->text + table->size, 0, NUMBER_PADDING);
	gzerror(stream, &status);
	if (status == Z_ERRNO)
		return err_set("cannot read %s: %m", table->path);
	if (status != Z_OK)
		return err_set("%s is a damaged or cut-off gzip file; fetch it again", table->path);
	return 0;
}

int source_load(struct table *table)
{
	bool piped = strcmp(table->path, "-") == 0;
	int fd = piped ? dup(STDIN_FILENO) : open(table->path, O_RDONLY | O_CLOEXEC);
	gzFile stream = fd < 0 ? NULL : gzdopen(fd, "r");
	struct stat status;
	int result;

	if (!stream)
		return err_set("cannot read %s: %m", table->path);
	if (!piped && !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size &&
	    gzdirect(stream))
		result = map_file(table, fd, status.st_size);
	else
		result = read_stream(table, stream);
	gzclose(stream);
	return result;
}

void source_release(struct table *table)
{
	if (table->mapped)
		munmap(table->text, table->size + NUMBER_PADDING);
	else
		free(table->text);
}
