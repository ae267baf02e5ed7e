# The threaded paths under ThreadSanitizer. That takes clang, whose OpenMP library tells the
# sanitizer of its barriers and tasks through the Archer tool. The first race fails a test.

THREADED_TESTS := $(addprefix tests/e2e/test_,threads.py ipfix.py live_export.py)
TSAN_MAKE = $(MAKE) BUILD=$(BUILD)/variant/tsan CC=$(CLANG) OPENMP_LIBRARY= \
	CFLAGS='-O1 -g -fsanitize=thread -Wno-pass-failed'

.PHONY: test-threads

test-threads:
	tools/setup.sh build test fuzz
	$(TSAN_MAKE) $(JOBS) all
	OMP_TOOL_LIBRARIES=$(abspath $(shell $(CLANG) -print-resource-dir)/../../libarcher.so) \
	TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1' \
		$(TSAN_MAKE) PYTEST_FLAGS='$(THREADED_TESTS)' test-e2e
