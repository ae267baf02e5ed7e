#include "output/anonymize.h"

#include <ctype.h>
#include <endian.h>
#include <nettle/aes.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"

#define MIN_KEY_BYTES 16
#define MAX_KEY_BYTES (1 << 20)

static struct aes128_ctx cipher;
static uint64_t pad[2];
static char key_hex[BASE16_ENCODE_LENGTH(SHA256_DIGEST_SIZE) + 1];

static void use_key(const uint8_t *key)
{
	aes128_set_encrypt_key(&cipher, key);
	aes128_encrypt(&cipher, sizeof(pad), (uint8_t *)pad, key + AES128_KEY_SIZE);
	base16_encode_update(key_hex, SHA256_DIGEST_SIZE, key);
}

int anonymize_load(const char *path)
{
	uint8_t key[SHA256_DIGEST_SIZE];
	struct sha256_ctx digest;
	size_t size;
	char *text = file_read(path, MAX_KEY_BYTES, &size);

	if (!text)
		return -1;
	while (size && isspace((unsigned char)text[size - 1]))
		size--;
	sha256_init(&digest);
	sha256_update(&digest, size, (const uint8_t *)text);
	sha256_digest(&digest, sizeof(key), key);
	free(text);
	if (size < MIN_KEY_BYTES)
		return err_set(
			"%s holds under %d bytes; make a key with: head -c 32 /dev/urandom | base64",
			path, MIN_KEY_BYTES);
	use_key(key);
	return 0;
}

const char *anonymize_key(void)
{
	return key_hex;
}

void anonymize_adopt(const char *hex)
{
	uint8_t key[SHA256_DIGEST_SIZE + 1] = { 0 };
	struct base16_decode_ctx decoder;
	size_t size;

	base16_decode_init(&decoder);
	base16_decode_update(&decoder, &size, key, strnlen(hex, sizeof(key_hex) - 1), hex);
	use_key(key);
}

bool anonymize_is_on(void)
{
	return key_hex[0];
}

/* Bit n is flipped by the top bit of the cipher of the first n bits, filled up from the pad. */
void anonymize_address(uint8_t *bytes, int ip_version)
{
	size_t bits = ip_version == 4 ? 32 : 128;
	uint64_t blocks[128][2], address[2] = { 0 };

	if (!anonymize_is_on())
		return;
	memcpy(address, bytes, bits / 8);
	for (size_t bit = 0; bit < bits; bit++) {
		uint64_t prefix = htobe64(~(UINT64_MAX >> bit % 64));
		size_t word = bit / 64;

		blocks[bit][!word] = word ? address[0] : pad[1];
		blocks[bit][word] = (address[word] & prefix) | (pad[word] & ~prefix);
	}
	aes128_encrypt(&cipher, bits * AES_BLOCK_SIZE, (uint8_t *)blocks, (const uint8_t *)blocks);
	for (size_t byte = 0; byte < bits / 8; byte++) {
		unsigned int flips = 0;

		for (size_t bit = 8 * byte; bit < 8 * byte + 8; bit++)
			flips = flips << 1 | *(const uint8_t *)blocks[bit] >> 7;
		bytes[byte] ^= flips;
	}
}
