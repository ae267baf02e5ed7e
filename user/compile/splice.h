/* Puts compiled code into an ELF object that clang built, as the body of flowbpf_tree(). */
#pragma once

#include "compile/code.h"

/*
 * A new object, for the caller to free, or NULL. `size` is the template's and then the result's.
 * flowbpf_tree() must end the template's .text, so that no other address in it changes.
 */
void *splice_tree(const void *template, size_t *size, const struct code *code);
