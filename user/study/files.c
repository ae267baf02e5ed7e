#include "study/files.h"

#include <string.h>
#include <sys/stat.h>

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

static int write_both(const struct study_settings *settings, const char *report, const char *csv)
{
	struct study study;
	int result;

	if (csv && strcmp(csv, report) == 0)
		return err_misuse("the report and the CSV need a file each");
	if (input_check_output(settings->input, report) ||
	    (csv && input_check_output(settings->input, csv)))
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
