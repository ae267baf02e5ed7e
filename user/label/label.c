#include "label/label.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/text.h"
#include "label/dpi.h"
#include "label/join.h"
#include "label/ports.h"

#define LABELS_SUFFIX ".labels.csv"

/* What one capture's flows are labelled from. */
struct capture_labels {
	bool ready;
	char *folder;
	struct join *join;
};

struct labeller {
	const struct label_settings *settings;
	const struct capture_list *captures;
	char *const *fixed;
	bool stream;
	struct ports *ports;
	struct join *files;
	struct capture_labels *of;
	size_t latest;
	size_t absent; /* captures without their label file */
	size_t first_absent;
	size_t disputed; /* flows */
};

static char *folder_name(const char *path)
{
	char *copy = mem_string(path);
	char *folder = dirname(copy);
	const char *name = basename(folder);
	bool relative = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
	char *real = relative ? realpath(folder, NULL) : NULL;
	char *result = mem_string(real ? basename(real) : name);

	free(real);
	free(copy);
	return result;
}

/* x.pcap.labels.csv, or else x.labels.csv; NULL if there is neither. */
static char *find_label_file(const char *capture)
{
	const char *name = strrchr(capture, '/') ?: capture;
	const char *stop = capture + strlen(capture);

	for (int extensions = 0; stop && extensions < 3; extensions++) {
		char *path = mem_printf("%.*s" LABELS_SUFFIX, (int)(stop - capture), capture);

		if (access(path, F_OK) == 0)
			return path;
		free(path);
		stop = memrchr(name, '.', stop - name);
	}
	return NULL;
}

static int prepare(struct labeller *labeller, size_t capture)
{
	const char *path = labeller->captures->file[capture].path;
	const struct label_settings *settings = labeller->settings;
	struct capture_labels *labels = &labeller->of[capture];
	char *label_file;

	labels->ready = true;
	if (strcmp(path, "-") == 0)
		return err_misuse("--label-by dir, csv and dpi need a file, not standard input; "
				  "use LABEL=- or --labels FILE");
	if (settings->source == LABEL_DIR) {
		labels->folder = folder_name(path);
		return text_is_utf8(labels->folder)
			       ? 0
			       : err_set("%s: the folder's name is not UTF-8; rename it", path);
	}
	if (settings->source == LABEL_DPI) {
		labels->join = dpi_label(path, settings->column);
		return labels->join ? 0 : -1;
	}
	label_file = find_label_file(path);
	if (!label_file) {
		if (!labeller->absent++)
			labeller->first_absent = capture;
		return 0;
	}
	labels->join = join_read((const char *const *)&label_file, 1, settings->column);
	free(label_file);
	return labels->join ? 0 : -1;
}

static void release(struct capture_labels *labels)
{
	free(labels->folder);
	join_free(labels->join);
	*labels = (struct capture_labels){ 0 };
}

struct labeller *labeller_new(const struct label_settings *settings,
			      const struct capture_list *captures, char *const *fixed, bool stream)
{
	struct labeller *labeller = mem_alloc(1, sizeof(*labeller));

	*labeller = (struct labeller){ settings, captures, fixed, stream };
	labeller->of = mem_alloc(captures->count, sizeof(*labeller->of));
	if (settings->port_count && (settings->file_count || settings->source > LABEL_PORT))
		err_misuse("--port goes with --label-by port only");
	else if (settings->file_count)
		labeller->files =
			join_read(settings->files, settings->file_count, settings->column);
	else if (settings->source <= LABEL_PORT)
		labeller->ports = ports_new(settings->ports, settings->port_count);
	else
		return labeller;
	if (labeller->files || labeller->ports)
		return labeller;
	labeller_free(labeller);
	return NULL;
}

void labeller_free(struct labeller *labeller)
{
	if (!labeller)
		return;
	for (size_t i = 0; i < labeller->captures->count; i++)
		release(&labeller->of[i]);
	ports_free(labeller->ports);
	join_free(labeller->files);
	free(labeller->of);
	free(labeller);
}

int labeller_find(struct labeller *labeller, const struct record *record, const char **label)
{
	struct capture_labels *labels = &labeller->of[record->capture];
	const struct join *join = labeller->files;

	*label = labeller->fixed[record->capture];
	if (*label)
		return 0;
	if (labeller->ports) {
		*label = ports_find(labeller->ports, record);
		return 0;
	}
	if (!join) {
		if (!labeller->stream && labeller->latest != record->capture)
			release(&labeller->of[labeller->latest]);
		labeller->latest = record->capture;
		if (!labels->ready && prepare(labeller, record->capture))
			return -1;
		*label = labels->folder;
		join = labels->join;
	}
	if (join && join_find(join, record, label) == JOIN_DISPUTED)
		labeller->disputed++;
	return 0;
}

void labeller_print_notes(const struct labeller *labeller)
{
	if (labeller->absent)
		err_note("no label file for %zu of %zu captures: the first is %s" LABELS_SUFFIX,
			 labeller->absent, labeller->captures->count,
			 labeller->captures->file[labeller->first_absent].path);
	if (labeller->disputed)
		err_note(
			"flows left without a label because rows with their 5-tuple disagree: %zu; "
			"a `start` column would tell them apart",
			labeller->disputed);
}

const char *labeller_advice(const struct labeller *labeller)
{
	if (labeller->ports)
		return "none is on a well-known port; use --port PORT=LABEL, --pcap LABEL=PATH or "
		       "another --label-by";
	if (labeller->absent)
		return "write CAPTURE" LABELS_SUFFIX " beside each capture, or use --labels FILE";
	if (labeller->settings->source == LABEL_DPI)
		return "ndpiReader knows none of them; use --pcap LABEL=PATH or --labels FILE";
	return "no labelled row has the 5-tuple of any; check that the labels are for this capture";
}
