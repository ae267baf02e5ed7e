/* Whole numbers at any alignment, in either byte order. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define BYTES_BIG true
#define BYTES_LITTLE false

static inline uint16_t bytes_16(const uint8_t *at, bool big)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return big ? be16toh(value) : le16toh(value);
}

static inline uint32_t bytes_32(const uint8_t *at, bool big)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return big ? be32toh(value) : le32toh(value);
}

static inline uint64_t bytes_64(const uint8_t *at, bool big)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return big ? be64toh(value) : le64toh(value);
}

/* Rounds up to a multiple of 4. */
static inline uint32_t bytes_padded(uint32_t size)
{
	return (size + 3) & ~3U;
}
