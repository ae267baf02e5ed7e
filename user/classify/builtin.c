#include "classify/builtin.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"

#define PREFIX "builtin:"

/* Declares NAME_start and NAME_end around the bytes of a file. mk/models.mk has the dependency. */
#define EMBED(name, path)                                                              \
	__asm__(".pushsection .rodata\n" #name "_start:\n.incbin \"" path "\"\n" #name \
		"_end:\n.popsection");                                                 \
	extern const char name##_start[] __attribute__((visibility("hidden")));        \
	extern const char name##_end[] __attribute__((visibility("hidden")))

EMBED(default_model, "models/default.json");
EMBED(kernel_model, "models/kernel.json");

static const struct {
	const char *name;
	const char *start;
	const char *end;
} builtins[] = {
	{ BUILTIN_DEFAULT, default_model_start, default_model_end },
	{ BUILTIN_KERNEL, kernel_model_start, kernel_model_end },
};

/* A file's text is also left in `*owned`, for the caller to free. */
static const char *find_text(const char *name, size_t *size, char **owned)
{
	if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
		return *owned = file_read(name, MODEL_MAX_BYTES, size);
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		*size = (uintptr_t)builtins[i].end - (uintptr_t)builtins[i].start;
		if (strcmp(name, builtins[i].name) == 0)
			return builtins[i].start;
	}
	err_misuse("%s: no such built-in model; use " BUILTIN_DEFAULT " or " BUILTIN_KERNEL, name);
	return NULL;
}

struct model *builtin_load(const char *path)
{
	const char *name = path ?: BUILTIN_DEFAULT;
	char *owned = NULL;
	size_t size;
	const char *text = find_text(name, &size, &owned);
	struct model *model = text ? model_parse(text, size, name) : NULL;

	free(owned);
	return model;
}

int builtin_open(const char *path)
{
	char *owned = NULL;
	size_t size;
	const char *text = find_text(path, &size, &owned);
	int fd = text ? file_in_memory(text, size) : -1;

	free(owned);
	return fd;
}
