/*
 * Parses the JSON of a model file. Nearly all of a large one is packed numbers (see saved.h), which
 * Jansson would lex a byte at a time. So it gets the text without them, and they are put back
 * after.
 */
#pragma once

#include <jansson.h>

/* Gives what json_loadb() does with JSON_REJECT_DUPLICATES. An error has a text and a position. */
json_t *saved_text_parse(const char *text, size_t size, json_error_t *error);
