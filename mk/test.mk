# Tests: cmocka programs in tests/unit and tests/kernel, and pytest in tests/e2e.

TEST_SUPPORT := $(BUILD)/tests/libsupport.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
KERNEL_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/kernel/*.c))
JOBS := -j$(shell nproc)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test test-programs test-unit test-bpf test-e2e test-sanitized

test:
	tools/setup.sh build test
	$(MAKE) $(JOBS) test-programs
	$(MAKE) test-unit test-bpf test-e2e

test-programs: $(BUILD)/flowbpf $(UNIT_TESTS) $(KERNEL_TESTS)

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

test-bpf: $(KERNEL_TESTS)
	@set -e; for test in $^; do $$test; done

test-e2e: $(BUILD)/flowbpf
	FLOWBPF=$(abspath $<) $(PYTHON) -m pytest -q $(PYTEST_FLAGS)

# The user-space tests again, under ASan and UBSan.
test-sanitized:
	$(MAKE) $(JOBS) BUILD=$(BUILD)/variant/asan CFLAGS='$(SANITIZE)' test-programs
	$(MAKE) BUILD=$(BUILD)/variant/asan CFLAGS='$(SANITIZE)' PYTEST_FLAGS='-m "not live"' \
		test-unit test-e2e

$(TEST_SUPPORT): $(call objects,$(wildcard tests/support/*.c))
	@rm -f $@
	@$(AR) qcs $@ $^

$(UNIT_TESTS) $(KERNEL_TESTS): %: %.o $(TEST_SUPPORT) $(LIB)
	@$(LINK) -lcmocka
