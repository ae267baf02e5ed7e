# Files of vector loops. Their sums stay in registers only if the loops over lanes are unrolled
# (-O3) and do not become calls of memcpy (-fno-builtin), and choices between two floats are
# vectorised only if they cannot trap. None of these changes a result.

VECTOR_SOURCES := $(addprefix user/learn/,vector.c scaler.c smo.c smo_chunk.c neighbours.c)

$(call objects,$(VECTOR_SOURCES)): override CFLAGS += -O3 -fno-builtin -fno-trapping-math
