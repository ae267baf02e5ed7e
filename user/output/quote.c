#include "output/quote.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#define REPLACEMENT 0xfffd
#define REPLACEMENT_UTF8 "\xef\xbf\xbd"
#define LAST_CHARACTER 0x10ffff

struct character {
	wchar_t code; /* REPLACEMENT for a byte that is not UTF-8 */
	int bytes;
	int width; /* on a terminal, or -1 for a control */
};

static locale_t utf8;

static void load_utf8(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* These reorder the rest of the line. */
static bool is_bidi_control(wchar_t code)
{
	return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static struct character decode_wide(const char *text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct character next = { 0 };
	mbstate_t state = { 0 };
	locale_t before;

	pthread_once(&once, load_utf8);
	before = uselocale(utf8);
	next.bytes = (int)mbrtowc(&next.code, text, strnlen(text, 4), &state);
	if (next.bytes < 1 || next.code > LAST_CHARACTER)
		next = (struct character){ REPLACEMENT, 1 };
	next.width = is_bidi_control(next.code) ? -1 : wcwidth(next.code);
	uselocale(before);
	return next;
}

static inline struct character decode(const char *text)
{
	unsigned char byte = *text;

	if (byte >= 0x80)
		return decode_wide(text);
	return (struct character){ byte, 1, byte < ' ' || byte == 0x7f ? -1 : 1 };
}

static inline bool is_control(wchar_t code)
{
	return code < ' ' || (code >= 0x7f && code <= 0x9f);
}

static inline bool is_line_space(wchar_t code)
{
	return code == '\t' || code == '\n' || code == '\r';
}

/* Controls are replaced, since every format is also printed on terminals. */
static inline char *put(char *out, const char *text, struct character next)
{
	if (next.code == REPLACEMENT || is_control(next.code))
		return mempcpy(out, REPLACEMENT_UTF8, 3);
	for (int i = 0; i < next.bytes; i++)
		*out++ = text[i];
	return out;
}

/* Copies a word that no format needs to quote, the usual case. NULL for any other text. */
static inline char *put_word(char *out, const char *text)
{
	if (!*text || *text == '-')
		return NULL;
	for (; *text; text++) {
		unsigned char byte = *text;

		if ((byte | 0x20U) - 'a' >= 26 && (byte < '-' || byte > ':') && byte != '_')
			return NULL;
		*out++ = byte;
	}
	return out;
}

char *quote_csv(char *out, const char *text)
{
	char *end = put_word(out, text);
	char first;

	if (end)
		return end;
	*out++ = '"';
	/* Looking past apostrophes lets a reader always take exactly one off again. */
	first = text[strspn(text, "'")];
	if (first && strchr("=+-@\t\r", first))
		*out++ = '\'';
	for (struct character next; *text; text += next.bytes) {
		next = decode(text);
		if (next.code == '"')
			*out++ = '"';
		if (is_line_space(next.code))
			*out++ = *text;
		else
			out = put(out, text, next);
	}
	*out++ = '"';
	return out;
}

static char *put_escaped(char *out, const char *text, char quote, bool json)
{
	*out++ = quote;
	for (struct character next; *text; text += next.bytes) {
		next = decode(text);
		if (next.code == quote || next.code == '\\' || is_line_space(next.code))
			*out++ = '\\';
		if (is_line_space(next.code))
			*out++ = "tn..r"[next.code - '\t'];
		else if (json && is_control(next.code))
			out += sprintf(out, "\\u%04x", (unsigned int)next.code);
		else
			out = put(out, text, next);
	}
	*out++ = quote;
	return out;
}

char *quote_json(char *out, const char *text)
{
	char *end = put_word(out + 1, text);

	if (!end)
		return put_escaped(out, text, '"', true);
	*out = *end = '"';
	return end + 1;
}

char *quote_arff(char *out, const char *text)
{
	return put_word(out, text) ?: put_escaped(out, text, '\'', false);
}

char *quote_terminal(char *out, const char *text)
{
	for (struct character next; *text; text += next.bytes) {
		next = decode(text);
		if (next.width < 0)
			*out++ = '?';
		else
			out = put(out, text, next);
	}
	return out;
}

size_t quote_width(const char *text)
{
	size_t width = 0;

	for (struct character next; *text; text += next.bytes) {
		next = decode(text);
		width += next.width < 0 ? 1 : next.width;
	}
	return width;
}
