#include "tests/fuzz/capture.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	return fuzz_capture(&pcap_format, bytes, size);
}
