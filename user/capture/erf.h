/* The header of an ERF record, which both the file reader and the link layer read. */
#pragma once

#include "capture/bytes.h"

#define ERF_HEADER 16
#define ERF_EXTENSION 8
#define ERF_MORE 0x80 /* in the type, and in an extension's first byte: an extension follows */

#define ERF_META 27
#define ERF_LAST_TYPE 29
#define ERF_PAD 48

static inline unsigned int erf_type(const uint8_t *header)
{
	return header[8] & ~ERF_MORE;
}

static inline uint32_t erf_wire_length(const uint8_t *header)
{
	return bytes_16(header + 14, BYTES_BIG);
}
