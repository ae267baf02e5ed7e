/* The files that an INPUT reads. */
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "input/loading.h"

const char *files_path_of(const char *word)
{
	const char *equals = strchr(word, '=');

	return equals && equals > word && access(word, F_OK) ? equals + 1 : word;
}

/* Whether `test` holds for any file that the user named. A class map may be no file at all. */
static bool any_file(const struct input *input, const struct stat *other,
		     bool (*test)(const struct stat *file, const struct stat *other))
{
	const struct {
		const char *const *word;
		size_t count;
	} lists[] = {
		{ input->captures, input->capture_count },
		{ input->tables, input->table_count },
		{ input->labels.files, input->labels.file_count },
		{ input->labels.class_maps, input->labels.class_map_count },
	};
	struct stat file;

	for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
		for (size_t i = 0; i < lists[list].count; i++) {
			const char *path =
				list ? lists[list].word[i] : files_path_of(lists[list].word[i]);
			int missing = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &file)
							     : stat(path, &file);

			if (!missing && test(&file, other))
				return true;
		}
	}
	return false;
}

static bool is_same(const struct stat *file, const struct stat *other)
{
	return file->st_dev == other->st_dev && file->st_ino == other->st_ino;
}

static bool is_read_once(const struct stat *file, const struct stat *standard_input)
{
	return is_same(file, standard_input) || !(S_ISREG(file->st_mode) || S_ISDIR(file->st_mode));
}

bool input_can_reread(const struct input *input)
{
	struct stat standard_input = { 0 };

	fstat(STDIN_FILENO, &standard_input);
	return !any_file(input, &standard_input, is_read_once);
}

int input_check_output(const struct input *input, const char *path)
{
	struct stat status;
	bool exists = !stat(path, &status);
	char *copy;
	int result;

	if (strcmp(path, "-") == 0)
		return 0;
	if (exists && S_ISDIR(status.st_mode))
		return err_set("%s is a folder; name a file in it", path);
	if (exists && S_ISREG(status.st_mode) && any_file(input, &status, is_same))
		return err_misuse("%s is an input; name another file to write", path);
	copy = mem_string(path);
	result = access(exists ? path : dirname(copy), W_OK) ? err_set("cannot write %s: %m", path)
							     : 0;
	free(copy);
	return result;
}
