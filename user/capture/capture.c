#include "capture/capture.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"

/* ERF has no magic number, so it comes last. */
static const struct capture_format *const formats[] = { &pcap_format, &pcapng_format, &erf_format };

#define MAGIC(text) text, sizeof(text) - 1
#define EDITCAP "editcap FILE out.pcapng"
#define UNPACK(command) command " FILE | flowbpf ... --pcap -"

static const struct foreign {
	const char *magic;
	size_t size;
	const char *name;
	const char *command;
	bool container; /* it may hold anything */
	size_t offset;
} foreign[] = {
	{ MAGIC("BZh"), "bzip2 data", UNPACK("bzip2 -dc"), true },
	{ MAGIC("\3757zXZ\0"), "xz data", UNPACK("xz -dc"), true },
	{ MAGIC("\x28\xb5\x2f\xfd"), "zstd data", UNPACK("zstd -dc"), true },
	{ MAGIC("\x04\x22\x4d\x18"), "lz4 data", UNPACK("lz4 -dc"), true },
	{ MAGIC("\x89LZO"), "lzop data", UNPACK("lzop -dc"), true },
	{ MAGIC("\x1f\x9d"), "compress (.Z) data", UNPACK("gzip -dc"), true },
	{ MAGIC("\x1f\x8b"), "gzipped twice", UNPACK("gzip -dc"), true },
	{ MAGIC("PK\3\4"), "a zip archive", "unzip FILE", true },
	{ MAGIC("7z\xbc\xaf"), "a 7-Zip archive", "7z x FILE", true },
	{ MAGIC("Rar!"), "a RAR archive", "unrar x FILE", true },
	{ MAGIC("snoop\0\0\0"), "a snoop capture", EDITCAP },
	{ MAGIC("GMBU"), "a Network Monitor capture", EDITCAP },
	{ MAGIC("RTSS"), "a Network Monitor capture", EDITCAP },
	{ MAGIC("XCP\0"), "a NetXray capture", EDITCAP },
	{ MAGIC("TRSNIFF"), "a Sniffer capture", EDITCAP },
	{ MAGIC("\177ver"), "an OmniPeek capture", EDITCAP },
	{ MAGIC("ObserverPkt"), "an Observer capture", EDITCAP },
	{ MAGIC("iptrace"), "an AIX iptrace capture", EDITCAP },
	{ MAGIC("\xaa\xaa\xaa\xaa"), "a 5View capture", EDITCAP },
	{ MAGIC("\5VNF"), "a Visual Networks capture", EDITCAP },
	{ MAGIC("TR\0d\0"), "an HP-UX nettl capture", EDITCAP },
	{ MAGIC("ustar"), "a tar archive", "tar -xf FILE", true, 257 },
};

static const struct foreign *find_foreign(struct source *source)
{
	for (const struct foreign *kind = foreign; kind < foreign + ARRAY_SIZE(foreign); kind++)
		if (source_need(source, kind->offset + kind->size) &&
		    memcmp(source->at + kind->offset, kind->magic, kind->size) == 0)
			return kind;
	return NULL;
}

static int refuse(struct source *source)
{
	const struct foreign *kind = find_foreign(source);

	if (kind)
		return err_set("it is %s; convert it with: %s", kind->name, kind->command);
	if (source->failed)
		return -1;
	if (!source_left(source))
		return err_set("it is empty, not a capture; check the command that wrote it");
	return err_set("not a pcap, pcapng or ERF capture; give a table with --table, "
		       "or convert a capture with: " EDITCAP);
}

static int open_source(struct capture *capture, const char *path, source_waiter waiter,
		       void *context)
{
	bool standard = strcmp(path, "-") == 0;
	int fd;

	if (standard && isatty(STDIN_FILENO))
		return err_set("it is a terminal; pipe a capture in, as from tcpdump -U -w -");
	fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return err_set("cannot open it: %m; check the path and its permissions");
	*capture = (struct capture){ 0 };
	source_open(&capture->source, fd, waiter, context);
	for (size_t i = 0; i < ARRAY_SIZE(formats) && !capture->format; i++)
		if (formats[i]->recognise(&capture->source))
			capture->format = formats[i];
	return 0;
}

int capture_open(struct capture *capture, const char *path, source_waiter waiter, void *context)
{
	if (open_source(capture, path, waiter, context))
		return -1;
	if (capture->format)
		return 0;
	refuse(&capture->source);
	capture_close(capture);
	return -1;
}

void capture_close(struct capture *capture)
{
	source_close(&capture->source);
	free(capture->state);
}

static bool is_named_as_capture(const char *path)
{
	const char *name = basename(path);

	return strcasestr(name, ".pcap") || strcasestr(name, ".cap") || strcasestr(name, ".erf");
}

static const char *extension_of(const char *path)
{
	return strrchr(basename(path), '.') ?: "";
}

enum capture_kind capture_sniff(const char *path)
{
	enum capture_kind result = CAPTURE_READABLE;
	struct capture capture;

	if (open_source(&capture, path, NULL, NULL))
		return is_named_as_capture(path) ? CAPTURE_READABLE : CAPTURE_NONE;
	if (!capture.format) {
		const struct foreign *kind = find_foreign(&capture.source);

		result = CAPTURE_NONE;
		if (kind ? !kind->container || is_named_as_capture(path)
			 : is_named_as_capture(capture.source.failed ? path : extension_of(path))) {
			refuse(&capture.source);
			result = CAPTURE_FOREIGN;
		}
	}
	capture_close(&capture);
	return result;
}

int capture_damaged(const struct capture *capture, const char *fault)
{
	return err_set("%s after packet %" PRIu64 "; the flows up to there were read, and '" EDITCAP
		       "' keeps that part",
		       fault, capture->frames);
}

int capture_cut(const struct capture *capture)
{
	return capture_damaged(capture, capture->source.failed ? err_text() : "it is cut off");
}

int capture_ended(const struct capture *capture)
{
	return source_left(&capture->source) || capture->source.failed ? capture_cut(capture) : 0;
}
