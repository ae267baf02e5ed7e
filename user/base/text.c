#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"

int text_parse_whole(const char *text, uint64_t min, uint64_t max, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((unsigned char)*text) || *end || errno || *value < min || *value > max)
		return err_misuse("'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
				  min, max);
	return 0;
}

int text_parse_real(const char *text, double min, double max, double *value)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || *end || !(*value >= min && *value <= max))
		return err_misuse("'%s' is not a number from %.10g to %.10g", text, min, max);
	return 0;
}

int text_parse_choice(const char *text, const char *const *choices)
{
	char list[512] = "";

	for (int i = 0; choices[i]; i++) {
		size_t used = strlen(list);

		if (strcasecmp(text, choices[i]) == 0)
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "", choices[i]);
	}
	return err_misuse("'%s' is not one of: %s", text, list);
}

int text_split_endpoint(const char *text, const char *default_port, char **host, char **port)
{
	bool bracketed = *text == '[';
	int length = strcspn(text + bracketed, bracketed ? "]" : ":");
	const char *rest = text + bracketed + length;
	uint64_t number;

	if (bracketed && *rest)
		rest++;
	*host = mem_printf("%.*s", length, text + bracketed);
	*port = mem_string(*rest ? rest + 1 : default_port);
	if (*rest && *rest != ':')
		return err_misuse("'%s' is not HOST:PORT", text);
	return text_parse_whole(*port, 1, UINT16_MAX, &number);
}

bool text_is_utf8(const char *text)
{
	json_t *string = json_string(text);
	bool valid = string;

	json_decref(string);
	return valid;
}

char *text_make_printable(char *text)
{
	for (unsigned char *at = (unsigned char *)text; *at; at++) {
		/* U+0080 to U+009F are controls too, and some terminals obey them. */
		if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
			at[0] = at[1] = '?';
		else if (iscntrl(*at))
			*at = '?';
	}
	return text;
}
