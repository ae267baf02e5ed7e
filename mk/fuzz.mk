# libFuzzer targets: tests/fuzz/NAME.c, seeded from the files that FUZZ_SEEDS_NAME lists.
#   make fuzz [FUZZ_SECONDS=600]    runs them all; `make fuzz/table` runs one

FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/variant/fuzz
FUZZ_NAMES := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_PROGRAMS := $(addprefix $(BUILD)/tests/fuzz/,$(FUZZ_NAMES))

FUZZ_SEEDS_table := $(wildcard tests/fixtures/tables/*)
FUZZ_SEEDS_labels := $(wildcard tests/fixtures/labels/*)
FUZZ_SEEDS_model = $(FUZZ_BUILD)/models/*.json
CAPTURE_FUZZ_NAMES := pcap pcapng erf packet
$(foreach name,$(CAPTURE_FUZZ_NAMES),$(eval FUZZ_SEEDS_$(name) := $(FUZZ_BUILD)/seeds/$(name)/*))

.PHONY: fuzz-seeds fuzz fuzz-programs

fuzz: $(addprefix fuzz/,$(FUZZ_NAMES))

fuzz-programs:
	tools/setup.sh build fuzz
	$(MAKE) $(JOBS) BUILD=$(FUZZ_BUILD) CC=$(CLANG) \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link -Wno-pass-failed' \
		$(addprefix $(FUZZ_BUILD)/tests/fuzz/,$(FUZZ_NAMES))

fuzz-seeds:
	$(PYTHON) tests/e2e/forms.py $(FUZZ_BUILD)/seeds

$(addprefix fuzz/,$(CAPTURE_FUZZ_NAMES)): fuzz-seeds

fuzz/%: fuzz-programs
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(if $(FUZZ_SEEDS_$*),@cp $(FUZZ_SEEDS_$*) $(FUZZ_BUILD)/corpus/$*)
	OMP_NUM_THREADS=1 $(FUZZ_BUILD)/tests/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -max_len=8192 \
		-timeout=20 -close_fd_mask=3 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$*

$(FUZZ_PROGRAMS): %: %.o $(LIB)
	@$(LINK) -fsanitize=fuzzer

fuzz/model: $(FUZZ_BUILD)/models

$(FUZZ_BUILD)/models: $(BUILD)/flowbpf tests/fuzz/model_seeds.sh
	tests/fuzz/model_seeds.sh $< $@
