/*
 * Small parsers for what people type, and care for what reaches a terminal. A parser that fails
 * records a misuse that quotes the value.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Decimal, or hexadecimal after 0x. */
int text_parse_whole(const char *text, uint64_t min, uint64_t max, uint64_t *value);
int text_parse_real(const char *text, double min, double max, double *value);
/* The position of `text` in a NULL-terminated list, or -1 with a message that gives the list. */
int text_parse_choice(const char *text, const char *const *choices);

/* HOST[:PORT] or [IPV6][:PORT]; the host may be empty. The caller frees both, even on failure. */
int text_split_endpoint(const char *text, const char *default_port, char **host, char **port);

bool text_is_utf8(const char *text);

/* Replaces control characters with '?', in place, and returns `text`. */
char *text_make_printable(char *text);
