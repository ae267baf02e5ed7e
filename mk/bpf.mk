# BPF objects, and the skeletons that embed them. Each object ends with bpf/tree.bpf.c.

# As Debian names its header folders: clang adds a vendor, which gcc leaves out.
MACHINE := $(subst -unknown-,-,$(subst -pc-,-,$(shell $(CC) -dumpmachine)))
BPF_FLAGS := -target bpf -mcpu=v3 -std=gnu11 -O2 -g $(WARNINGS) -Iinclude -I. \
	-fdebug-prefix-map=$(CURDIR)=. -idirafter /usr/include/$(shell $(CC) -print-multiarch) \
	$(if $(filter x86_64-%,$(MACHINE)),-DSTORES_ARE_ORDERED)
SKELETONS := $(BUILD)/skeleton/datapath.skel.h $(BUILD)/skeleton/standalone.skel.h
BENCH_SKELETONS := $(patsubst tools/bench/%.bpf.c,$(BUILD)/skeleton/%.skel.h,\
	$(wildcard tools/bench/*.bpf.c))

$(BUILD)/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	@echo "BPF $<"
	@$(CLANG) $(BPF_FLAGS) -MD -MP -c -o $@ $<

$(BUILD)/%.linked.o: $(BUILD)/%.bpf.o $(BUILD)/bpf/tree.bpf.o
	@$(BPFTOOL) gen object $@ $^

$(SKELETONS): $(BUILD)/skeleton/%.skel.h: $(BUILD)/bpf/%.linked.o
$(BENCH_SKELETONS): $(BUILD)/skeleton/%.skel.h: $(BUILD)/tools/bench/%.linked.o
$(SKELETONS) $(BENCH_SKELETONS):
	@mkdir -p $(@D)
	@echo '/* NOLINTBEGIN: generated */' > $@
	@$(BPFTOOL) gen skeleton $< name $(@F:.skel.h=_bpf) >> $@
	@echo '/* NOLINTEND */' >> $@

$(BENCH_PROGRAMS:=.o): | $(BENCH_SKELETONS)
$(filter $(BUILD)/user/live/% $(BUILD)/user/compile/%,$(LIB_OBJECTS)): | $(SKELETONS)
