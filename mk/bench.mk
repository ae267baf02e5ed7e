# Benchmarks, described in docs/performance.md.
#   make bench [CASES='learners capture/gzip'] [DATA=folder] [SLOW=1] [REPEATS=5] [PYTHON=python]
#   make bench-report    prints the Markdown tables and draws the plot from the saved results

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter-out %.bpf.c,$(wildcard tools/bench/*.c)))
BENCH = $(PYTHON) tools/bench/main.py --build $(BUILD)

.PHONY: bench bench-programs bench-report

bench:
	tools/setup.sh build bench
	$(MAKE) $(JOBS) bench-programs
	$(BENCH) $(if $(DATA),--data $(DATA)) $(if $(SLOW),--slow) \
		$(if $(REPEATS),--repeats $(REPEATS)) $(foreach pattern,$(CASES),'$(pattern)')

bench-programs: $(BUILD)/flowbpf $(BENCH_PROGRAMS)

bench-report:
	@$(BENCH) --report docs/performance.svg

$(BENCH_PROGRAMS): %: %.o $(BUILD)/tests/support/models.o $(LIB)
	@$(LINK)
