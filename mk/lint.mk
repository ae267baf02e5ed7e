# Formatting and static checks. `make tidy/user/base/err.c` checks one file.

CODE_DIRS := include bpf user tests tools
C_FILES = $(shell find $(CODE_DIRS) -name '*.[ch]')
SHELL_FILES = .ci/run $(wildcard packaging/debian/p*) $(shell find $(CODE_DIRS) -name '*.sh')
PYTHON_TOOLS = $(shell find tools -name '*.py')

.PHONY: format lint lint-format lint-scripts

format:
	clang-format -i $(C_FILES)

lint: lint-format lint-scripts $(addprefix tidy/,$(filter %.c,$(C_FILES)))

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-scripts:
	shellcheck -x $(SHELL_FILES)
	$(PYTHON) -m flake8 tools tests
	$(if $(PYTHON_TOOLS),$(PYTHON) -m mypy --cache-dir $(BUILD)/mypy $(PYTHON_TOOLS))

tidy/%.bpf.c: %.bpf.c
	@clang-tidy --quiet $< -- $(BPF_FLAGS) -fno-caret-diagnostics

tidy/%.c: %.c | $(SKELETONS) $(BENCH_SKELETONS)
	@clang-tidy --quiet $< -- $(HOST_FLAGS) -fno-caret-diagnostics
