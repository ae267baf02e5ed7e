# `make demo` goes from a fresh machine to classified flows.

.PHONY: demo

demo:
	tools/setup.sh build
	$(MAKE) $(JOBS)
	tools/demo.sh $(BUILD)/flowbpf
