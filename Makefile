# `make` builds build/flowbpf and installs nothing. Every other target lives in mk/.

VERSION := 0.1.0
BUILD ?= build
CLANG ?= clang
BPFTOOL ?= $(firstword $(shell command -v bpftool) /usr/sbin/bpftool)
# Debian's interpreter, which sees the python3-* packages that tools/setup.sh installs.
PYTHON ?= /usr/bin/python3

LIBRARIES := libbpf libelf zlib jansson libisal libpcap libfixbuf nettle libmnl libmicrohttpd ncursesw
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wno-missing-field-initializers -Wno-unused-parameter

CFLAGS ?= -O2 -g
HOST_FLAGS := -std=gnu11 -D_GNU_SOURCE -DFLOWBPF_VERSION='"$(VERSION)"' $(WARNINGS) -fopenmp \
	-fno-math-errno -ffp-contract=off -Iinclude -Iuser -I. -isystem $(BUILD)/skeleton \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(LIBRARIES)))
# libgomp is static so that user/cli/common.c can set it up before it starts.
OPENMP_LIBRARY := -l:libgomp.a
HOST_LIBS := $(OPENMP_LIBRARY) -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(LIBRARIES)) -lm
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(HOST_LIBS)

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
CLI_OBJECTS := $(call objects,$(wildcard user/cli/*.c))
LIB_OBJECTS := $(call objects,$(filter-out user/cli/%,$(wildcard user/*/*.c)))
LIB := $(BUILD)/libflowbpf.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/flowbpf

$(BUILD)/flowbpf: $(CLI_OBJECTS) $(LIB)
	$(LINK)

$(LIB): $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD) -type f -name '*.d' -not -path '$(BUILD)/variant/*' 2>/dev/null)
