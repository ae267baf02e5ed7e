/* What lets one header compile for both BPF and the host. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define INLINE static inline __attribute__((always_inline, unused))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/*
 * The verifier checks a global function once, whoever calls it, so rare and branchy work lives
 * in them. It lets any pointer argument be NULL, which is why each begins with a test.
 */
#ifdef __bpf__
#define GLOBAL __attribute__((noinline))
#else
#define GLOBAL INLINE
#endif

/* Stops the compiler from rewriting arithmetic on `variable` into a form the verifier refuses. */
#ifdef __bpf__
#define opaque(variable) asm volatile("" : "+r"(variable))
#else
#define opaque(variable) ((void)0)
#endif

/* Headers sit at any alignment, and alias the bytes of the frame. */
typedef __u16 __attribute__((may_alias)) wire_half;
typedef __u32 __attribute__((may_alias)) wire_word;
typedef __u64 __attribute__((may_alias)) wire_long;

#ifdef __bpf__
/* BPF compilers would split an unaligned load into bytes, which the JIT has no need of. */
#define wire_load(type, at) (*(const type *)(at))
#else
#define wire_load(type, at)                                      \
	({                                                       \
		type loaded;                                     \
		__builtin_memcpy(&loaded, (at), sizeof(loaded)); \
		loaded;                                          \
	})
#endif

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define wire_16(at) __builtin_bswap16(wire_load(wire_half, at))
#define wire_32(at) __builtin_bswap32(wire_load(wire_word, at))
#else
#error "flowbpf supports little-endian machines only"
#endif
