/*
 * Pseudonyms for addresses, by Crypto-PAn (Xu, Fan, Ammar and Moon, 2002): addresses that share a
 * prefix get pseudonyms that share one as long. The key belongs to the process and
 * sheet_address() applies it, so that no output can forget to.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The key is the SHA-256 of the file, less any white space at its end. Call it before threads. */
int anonymize_load(const char *path);
bool anonymize_is_on(void);

/* The key in hexadecimal, and how another process takes it up. */
const char *anonymize_key(void);
void anonymize_adopt(const char *hex);

/* Replaces 4 or 16 bytes, by `ip_version`. Does nothing until a key is loaded. */
void anonymize_address(uint8_t *bytes, int ip_version);
