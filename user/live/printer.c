#include "live/printer.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/mem.h"

struct printer {
	struct sink sink;
	struct rows *rows;
	int fd;
};

static int write_rows(struct sink *sink, const struct sink_batch *batch)
{
	const struct printer *printer = (struct printer *)sink;

	for (size_t i = 0; i < batch->count; i++) {
		struct rows_notes notes = { batch->interface, batch->answers[i] };

		if (batch->records[i].flow.end != FLOW_OPEN &&
		    rows_write(printer->rows, &batch->records[i], &notes))
			return -1;
	}
	return 0;
}

static int flush_rows(struct sink *sink)
{
	return rows_flush(((struct printer *)sink)->rows);
}

static int close_rows(struct sink *sink, bool failed)
{
	struct printer *printer = (struct printer *)sink;
	int result;

	if (failed && printer->rows)
		rows_abandon(printer->rows);
	result = rows_close(printer->rows);
	if (printer->fd != STDOUT_FILENO)
		close(printer->fd);
	free(printer);
	return result;
}

struct sink *printer_open(const char *path, const struct rows_layout *layout)
{
	int fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640) : STDOUT_FILENO;
	struct printer *printer;

	if (fd < 0) {
		err_set("cannot write %s: %m", path);
		return NULL;
	}
	printer = mem_alloc(1, sizeof(*printer));
	*printer = (struct printer){ { write_rows, flush_rows, .close = close_rows },
				     rows_open(fd, layout),
				     fd };
	if (printer->rows)
		return &printer->sink;
	close_rows(&printer->sink, true);
	return NULL;
}
