#include "study/files.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "study/page.h"

/* For the caller to free. NULL if the report goes to a stream or a device. */
static char *path_beside(const char *report)
{
	const char *dot = strrchr(report, '.');
	struct stat status;

	if (strcmp(report, "-") == 0 || (!stat(report, &status) && !S_ISREG(status.st_mode)))
		return NULL;
	return mem_printf("%.*s-figures.csv",
			  (int)(dot && !strchr(dot, '/') ? (size_t)(dot - report) : strlen(report)),
			  report);
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int check_path(const char *path, const struct input *input)
{
	struct stat status;
	bool exists = !stat(path, &status);
	char *copy;
	int result;

	if (strcmp(path, "-") == 0)
		return 0;
	if (exists && S_ISDIR(status.st_mode))
		return err_set("%s is a folder; name a file in it", path);
	for (size_t i = 0; i < input->table_count + input->capture_count; i++)
		if (is_same_file(path, input->table_count ? input->tables[i] : input->captures[i]))
			return err_misuse("%s is an input; name another file to write", path);
	copy = mem_string(path);
	result = access(exists ? path : dirname(copy), W_OK) ? err_set("cannot write %s: %m", path)
							     : 0;
	free(copy);
	return result;
}

static int write_both(const struct study_settings *settings, const char *report, const char *csv)
{
	struct study study;
	int result;

	if (csv && strcmp(csv, report) == 0)
		return err_misuse("the report and the CSV need a file each");
	if (check_path(report, settings->input) || (csv && check_path(csv, settings->input)))
		return -1;
	result = study_run(&study, settings) ?: page_save(&study, report);
	if (!result && csv)
		result = facts_save(&study.facts, csv);
	if (!result && study.failures)
		err_note("warning: %zu trials failed; the report says why", study.failures);
	if (!result && csv)
		err_note("wrote %s, and its figures to %s", report, csv);
	study_free(&study);
	return result;
}

int study_write(const struct study_settings *settings, const char *report, const char *csv)
{
	char *beside = csv ? NULL : path_beside(report);
	int result = write_both(settings, report, csv ?: beside);

	free(beside);
	return result;
}
