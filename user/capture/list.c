#include "capture/list.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "capture/capture.h"

static void append(struct capture_list *list, const char *path, const struct stat *status)
{
	mem_reserve(list->file, list->capacity, list->count + 1);
	list->file[list->count++] =
		(struct capture_file){ mem_string(path),
				       status && S_ISREG(status->st_mode) ? status->st_size : 0 };
}

/* So that tcpdump's file2 comes before file10. */
static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static int visit(struct capture_list *list, const FTSENT *entry)
{
	enum capture_kind kind;

	if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
		return err_set("cannot read %s: %s; check its permissions", entry->fts_path,
			       strerror(entry->fts_errno));
	if (entry->fts_info != FTS_F)
		return 0;
	kind = capture_sniff(entry->fts_path);
	if (kind == CAPTURE_FOREIGN)
		err_note("passing over %s: %s", entry->fts_path, err_text());
	if (kind == CAPTURE_READABLE)
		append(list, entry->fts_path, entry->fts_statp);
	return 0;
}

static int add_folder(struct capture_list *list, const char *path)
{
	char *const roots[] = { (char *)path, NULL };
	FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
	size_t before = list->count;
	int result = 0;

	if (!walk)
		return err_set("cannot read %s: %m", path);
	for (const FTSENT *entry; !result && (entry = fts_read(walk));)
		result = visit(list, entry);
	fts_close(walk);
	if (!result && list->count == before)
		return err_set("%s holds no pcap, pcapng or ERF capture; check the path", path);
	return result;
}

int capture_list_add(struct capture_list *list, const char *path)
{
	struct stat status;

	if (strcmp(path, "-") == 0)
		append(list, path, NULL);
	else if (stat(path, &status))
		return err_set("cannot read %s: %m; check the path", path);
	else if (S_ISDIR(status.st_mode))
		return add_folder(list, path);
	else
		append(list, path, &status);
	return 0;
}

void capture_list_free(struct capture_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->file[i].path);
	free(list->file);
	*list = (struct capture_list){ 0 };
}
