#include "tests/fuzz/capture.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	return fuzz_capture(&pcapng_format, bytes, size);
}
