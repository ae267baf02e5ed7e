/* What sheet.c, which spells cells, shares with sheet_layout.c, which frames and writes them. */
#pragma once

#include <stdio.h>

#include "base/mem.h"
#include "output/sheet.h"
#include "output/spell.h"

struct sheet_buffer {
	char *data;
	size_t used;
	size_t capacity;
};

/* Keys are copied in blocks of this size, so that most take one move. */
#define SHEET_KEY_BLOCK 16

struct sheet_slot {
	struct sheet_column column;
	char *key; /* what goes before the cell in JSON */
	size_t key_length;
	size_t width; /* in a table */
	struct names gathered;
};

/* One format. While it is being built, every cell is followed by `separator`. */
struct sheet_style {
	char *(*quote)(char *out, const char *text);
	const char *missing;
	const char *row_end; /* replaces the last separator */
	char separator;
	void (*header)(struct sheet *sheet, struct sheet_buffer *out);
};

extern const struct sheet_style sheet_styles[];

struct sheet {
	enum sheet_format format;
	const struct sheet_style *style;
	struct sheet_slot *slots;
	size_t count;
	size_t at; /* the column of the next cell */

	struct sheet_buffer cells;
	size_t whole; /* how much of `cells` is whole rows */
	size_t rows;

	sheet_writer writer;
	void *context;
	int fd;
	bool has_header;
	bool gathers;
	FILE *spool; /* rows that wait for a gathered header */
	char *failure;
};

/* Where to write up to `size` bytes. Set `used` afterwards. */
static inline char *sheet_reserve(struct sheet_buffer *buffer, size_t size)
{
	mem_reserve(buffer->data, buffer->capacity, buffer->used + size);
	return buffer->data + buffer->used;
}

/* Hands the whole rows to the writer, after a header if one is due. */
void sheet_emit(struct sheet *sheet, bool last);
