#include "output/sheet.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/progress.h"
#include "output/anonymize.h"
#include "output/quote.h"
#include "output/sheet_private.h"

/* Few system calls, from a buffer that stays in the cache. A table is aligned this far ahead. */
#define EMIT_BYTES (256 << 10)

const char *const sheet_format_names[] = { "table", "csv", "json", "arff", NULL };

static int write_to_fd(void *context, const char *data, size_t size, size_t rows)
{
	const struct sheet *sheet = context;

	progress_clear();
	if (file_write_all(sheet->fd, data, size))
		return err_set("cannot write the output: %m; free some space or send it elsewhere");
	return 0;
}

static void make_key(struct sheet_slot *slot, bool first)
{
	char *end;

	slot->key = end = mem_alloc(quote_room(strlen(slot->column.name)) + 2 * SHEET_KEY_BLOCK, 1);
	if (first)
		*end++ = '{';
	end = quote_json(end, slot->column.name);
	*end++ = ':';
	slot->key_length = end - slot->key;
}

struct sheet *sheet_open_writer(sheet_writer writer, void *context, enum sheet_format format,
				const struct sheet_column *columns, size_t count)
{
	struct sheet *sheet = mem_alloc(1, sizeof(*sheet));

	*sheet = (struct sheet){
		.format = format,
		.style = &sheet_styles[format],
		.slots = mem_alloc(count, sizeof(*sheet->slots)),
		.count = count,
		.writer = writer,
		.context = context,
	};
	for (size_t i = 0; i < count; i++) {
		struct sheet_slot *slot = &sheet->slots[i];

		slot->column = columns[i];
		slot->column.gather &= format == SHEET_ARFF;
		sheet->gathers |= slot->column.gather;
		if (format == SHEET_JSON)
			make_key(slot, i == 0);
	}
	return sheet;
}

struct sheet *sheet_open(int fd, enum sheet_format format, const struct sheet_column *columns,
			 size_t count)
{
	struct sheet *sheet = sheet_open_writer(write_to_fd, NULL, format, columns, count);

	sheet->context = sheet;
	sheet->fd = fd;
	return sheet;
}

static inline char *begin_cell(struct sheet *sheet, size_t room)
{
	const struct sheet_slot *slot = &sheet->slots[sheet->at];
	size_t length = slot->key_length;
	char *out = sheet_reserve(&sheet->cells, length + SHEET_KEY_BLOCK + room);

	for (size_t done = 0; done < length; done += SHEET_KEY_BLOCK)
		memcpy(out + done, slot->key + done, SHEET_KEY_BLOCK);
	return out + length;
}

static void end_row(struct sheet *sheet, char *end)
{
	if (sheet->style->row_end)
		end = stpcpy(end - 1, sheet->style->row_end);
	sheet->whole = sheet->cells.used = end - sheet->cells.data;
	sheet->at = 0;
	sheet->rows++;
	if (sheet->whole >= EMIT_BYTES)
		sheet_emit(sheet, false);
}

static inline void end_cell(struct sheet *sheet, char *end)
{
	*end++ = sheet->style->separator;
	sheet->cells.used = end - sheet->cells.data;
	if (++sheet->at == sheet->count)
		end_row(sheet, end);
}

static inline enum sheet_kind next_kind(const struct sheet *sheet)
{
	return sheet->slots[sheet->at].column.kind;
}

void sheet_missing(struct sheet *sheet)
{
	/* Readers skip an empty line, which would lose the row. */
	bool alone = sheet->count == 1 && sheet->format == SHEET_CSV;

	end_cell(sheet,
		 stpcpy(begin_cell(sheet, SPELL_ROOM), alone ? "\"\"" : sheet->style->missing));
}

void sheet_text(struct sheet *sheet, const char *text)
{
	struct sheet_slot *slot = &sheet->slots[sheet->at];

	if (!text) {
		sheet_missing(sheet);
		return;
	}
	if (slot->column.gather)
		names_add(&slot->gathered, text);
	end_cell(sheet, sheet->style->quote(begin_cell(sheet, quote_room(strlen(text))), text));
}

/* Times and addresses need no escapes, and quotes only in JSON. */
static inline char *put_json_quote(const struct sheet *sheet, char *out)
{
	*out = '"';
	return out + (sheet->format == SHEET_JSON);
}

void sheet_address(struct sheet *sheet, const uint8_t *bytes, int ip_version)
{
	char *out = put_json_quote(sheet, begin_cell(sheet, SPELL_ROOM));
	uint8_t pseudonym[16];

	if (anonymize_is_on()) {
		bytes = memcpy(pseudonym, bytes, ip_version == 4 ? 4 : 16);
		anonymize_address(pseudonym, ip_version);
	}
	end_cell(sheet, put_json_quote(sheet, spell_address(out, bytes, ip_version)));
}

static char *put_readable(char *out, enum sheet_kind kind, double value)
{
	if (kind == SHEET_BYTES)
		return spell_bytes(out, value);
	if (kind == SHEET_MICROSECONDS)
		return spell_duration(out, value);
	if (kind == SHEET_SHARE)
		return out + sprintf(out, fabs(value) < 1e9 ? "%.1f%%" : "%g%%", 100 * value);
	return out +
	       sprintf(out, fabs(value) >= 1e3 && fabs(value) < 1e15 ? "%.0f" : "%.4g", value);
}

static inline bool has_unit(const struct sheet *sheet)
{
	return sheet->format == SHEET_TABLE && next_kind(sheet) > SHEET_NUMBER &&
	       next_kind(sheet) != SHEET_TIME;
}

void sheet_unsigned(struct sheet *sheet, uint64_t value)
{
	char *out = begin_cell(sheet, SPELL_ROOM);

	if (next_kind(sheet) == SHEET_TIME)
		out = put_json_quote(sheet, spell_time(put_json_quote(sheet, out), value));
	else if (has_unit(sheet))
		out = put_readable(out, next_kind(sheet), value);
	else
		out = spell_unsigned(out, value);
	end_cell(sheet, out);
}

void sheet_signed(struct sheet *sheet, int64_t value)
{
	if (next_kind(sheet) == SHEET_TIME)
		sheet_unsigned(sheet, value < 0 ? 0 : value);
	else if (has_unit(sheet))
		end_cell(sheet,
			 put_readable(begin_cell(sheet, SPELL_ROOM), next_kind(sheet), value));
	else
		end_cell(sheet, spell_signed(begin_cell(sheet, SPELL_ROOM), value));
}

void sheet_numbers(struct sheet *sheet, const int64_t *values, size_t count)
{
	char *out;

	if (sheet->format == SHEET_TABLE) {
		for (size_t i = 0; i < count; i++)
			sheet_signed(sheet, values[i]);
	} else if (sheet->format == SHEET_JSON) {
		for (size_t i = 0; i < count; i++)
			end_cell(sheet, spell_signed(begin_cell(sheet, SPELL_ROOM), values[i]));
	} else if (count) {
		out = spell_list(begin_cell(sheet, count * SPELL_ROOM), values, count);
		sheet->at += count - 1;
		end_cell(sheet, out - 1);
	}
}

void sheet_real(struct sheet *sheet, double value)
{
	enum sheet_kind kind = next_kind(sheet);

	if (!isfinite(value))
		sheet_missing(sheet);
	else if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
		sheet_signed(sheet, (int64_t)value);
	else if (sheet->format == SHEET_TABLE)
		end_cell(sheet, put_readable(begin_cell(sheet, SPELL_ROOM), kind, value));
	else if (kind == SHEET_SHARE && value > 0 && value < 1)
		end_cell(sheet, spell_share(begin_cell(sheet, SPELL_ROOM), value));
	else
		end_cell(sheet, spell_real(begin_cell(sheet, SPELL_ROOM), value));
}

int sheet_check(const struct sheet *sheet)
{
	return sheet->failure ? err_set("%s", sheet->failure) : 0;
}

int sheet_flush(struct sheet *sheet)
{
	sheet_emit(sheet, false);
	return sheet_check(sheet);
}

void sheet_abandon(struct sheet *sheet)
{
	sheet->has_header |= !sheet->rows && !sheet->spool;
}

int sheet_close(struct sheet *sheet)
{
	int result;

	if (!sheet)
		return 0;
	sheet_emit(sheet, true);
	result = sheet_check(sheet);
	for (size_t i = 0; i < sheet->count; i++) {
		free(sheet->slots[i].key);
		names_free(&sheet->slots[i].gathered);
	}
	free(sheet->slots);
	free(sheet->cells.data);
	free(sheet->failure);
	free(sheet);
	return result;
}
