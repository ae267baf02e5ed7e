# The datapath, clsact and compiler tests again, on Debian's own kernel in QEMU.

# Emulation is slow, so these stand for the end-to-end tests: each way of attaching and recovering.
EMULATED_E2E := clsact or ingress_qdisc or (after_a_kill and xdp) or (a_mark and xdp) or tun_device \
	or three_capabilities

.PHONY: test-kernel

test-kernel:
	tools/setup.sh build test kernel
	$(MAKE) $(JOBS) $(BUILD)/flowbpf $(KERNEL_TESTS)
	tools/other_kernel.sh $(BUILD)/kernel '$(foreach test,$(KERNEL_TESTS),$(test);) \
		FLOWBPF=$(abspath $(BUILD)/flowbpf) $(PYTHON) -B -m pytest -q -k "$(EMULATED_E2E)" \
		tests/e2e/test_live.py tests/e2e/test_policy.py tests/e2e/test_recovery.py'
