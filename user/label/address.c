#include "label/address.h"

#include <arpa/inet.h>
#include <string.h>

/* Reads `text` with a 0 put back inside every :: but the one numbered `kept`. */
static void try_ipv6(const char *text, int kept, struct address_readings *readings)
{
	char whole[2 * INET6_ADDRSTRLEN];
	char *to = whole;
	int gaps = 0;

	for (; *text; text++) {
		*to++ = *text;
		if (text[0] == ':' && text[1] == ':' && gaps++ != kept)
			*to++ = '0';
	}
	*to = '\0';
	if (kept < gaps && inet_pton(AF_INET6, whole, &readings->address[readings->count]) == 1)
		readings->count++;
}

void address_read(const struct cell *cell, struct address_readings *readings)
{
	size_t brackets = cell->length > 2 && cell->text[0] == '[';
	char text[INET6_ADDRSTRLEN] = "";

	*readings = (struct address_readings){ .count = 1, .ip_version = 4 };
	if (cell->length - 2 * brackets < sizeof(text))
		memcpy(text, cell->text + brackets, cell->length - 2 * brackets);
	if (inet_pton(AF_INET, text, readings->address) == 1)
		return;
	readings->ip_version = 6;
	if (inet_pton(AF_INET6, text, readings->address) == 1)
		return;
	readings->count = 0;
	for (int kept = 0; kept < ADDRESS_MAX_READINGS; kept++)
		try_ipv6(text, kept, readings);
}
