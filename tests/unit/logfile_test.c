#include "tests/support/test.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "export/logfile.h"

#define PATH "log"
#define ROTATED "log.1"

static int enter_folder(void **state)
{
	*state = mkdtemp(mem_string(P_tmpdir "/logfile-XXXXXX"));
	return chdir(*state);
}

static int leave_folder(void **state)
{
	int result;

	unlink(PATH);
	unlink(ROTATED);
	result = chdir("/") || rmdir(*state);
	free(*state);
	return result;
}

static struct logfile *open_with_header(void)
{
	struct logfile *log = logfile_open(PATH);

	assert_non_null(log);
	logfile_write(log, "head\n", 5, 0);
	return log;
}

static void write_row(struct logfile *log, const char *row)
{
	assert_int_equal(logfile_write(log, row, strlen(row), 1), 0);
}

static struct outbox_counts settle(struct logfile *log)
{
	for (int waits = 0; waits < 20000 && outbox_counts(logfile_outbox(log)).waiting; waits++)
		usleep(1000);
	return outbox_counts(logfile_outbox(log));
}

static void assert_holds(const char *path, const char *expected)
{
	size_t size;
	char *text = file_read(path, 1000, &size);

	assert_string_equal(text, expected);
	free(text);
}

static void a_second_run_appends_under_the_first_header(void **state)
{
	struct stat status;

	for (int run = 0; run < 2; run++) {
		struct logfile *log = open_with_header();

		write_row(log, "row\n");
		assert_int_equal(logfile_close(log), 0);
	}
	assert_holds(PATH, "head\nrow\nrow\n");
	assert_int_equal(stat(PATH, &status), 0);
	assert_int_equal(status.st_mode & S_IRWXO, 0);
}

static void other_columns_and_an_open_line_are_set_apart(void **state)
{
	struct logfile *log;

	assert_int_equal(file_replace(PATH, "old\nro", 6), 0);
	log = open_with_header();
	write_row(log, "row\n");
	assert_int_equal(logfile_close(log), 0);
	assert_holds(PATH, "old\nro\nhead\nrow\n");
}

static void a_reopened_file_starts_with_the_header(void **state)
{
	struct logfile *log = open_with_header();

	write_row(log, "one\n");
	settle(log);
	assert_int_equal(rename(PATH, ROTATED), 0);
	logfile_reopen(log);
	write_row(log, "two\n");
	assert_int_equal(logfile_close(log), 0);
	assert_holds(ROTATED, "head\none\n");
	assert_holds(PATH, "head\ntwo\n");
}

static void a_full_disk_leaves_whole_lines_and_counts_the_rest(void **state)
{
	struct logfile *log = open_with_header();
	struct outbox_counts counts;
	struct rlimit before;

	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 11, before.rlim_max });
	logfile_write(log, "one\ntwo\nsix\n", 12, 3);
	counts = settle(log);
	setrlimit(RLIMIT_FSIZE, &before);
	assert_int_equal(counts.dropped, 2);
	write_row(log, "ten\n");
	assert_int_equal(logfile_close(log), -1);
	assert_non_null(strstr(err_text(), "2 of 4 records were dropped"));
	assert_holds(PATH, "head\none\nten\n");
}

static void a_blocked_pipe_costs_rows_that_are_counted_and_no_wait(void **state)
{
	enum {
		ROW = 1024,
		ROWS = 100000
	};
	struct logfile *log;
	uint64_t read_bytes = 0, dropped;
	char row[ROW];
	int reader;

	assert_int_equal(mkfifo(PATH, 0600), 0);
	log = logfile_open(PATH);
	memset(row, 'x', ROW);
	row[ROW - 1] = '\n';
	for (int i = 0; i < ROWS; i++)
		assert_int_equal(logfile_write(log, row, ROW, 1), 0);
	dropped = outbox_counts(logfile_outbox(log)).dropped;
	assert_in_range(dropped, 1, ROWS / 2);
	reader = open(PATH, O_RDONLY);
	for (; read_bytes < (ROWS - dropped) * ROW; read_bytes += ROW)
		assert_int_equal(read(reader, row, ROW), ROW);
	assert_int_equal(logfile_close(log), -1);
	assert_int_equal(read(reader, row, ROW), 0);
	close(reader);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(a_second_run_appends_under_the_first_header),
		IN_FOLDER(other_columns_and_an_open_line_are_set_apart),
		IN_FOLDER(a_reopened_file_starts_with_the_header),
		IN_FOLDER(a_full_disk_leaves_whole_lines_and_counts_the_rest),
		IN_FOLDER(a_blocked_pipe_costs_rows_that_are_counted_and_no_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
