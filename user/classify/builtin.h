/* The models in models/, which are part of the program. Their cards describe them. */
#pragma once

#include "learn/model.h"

/* Each stands for a built-in model wherever a command takes the path of a model file. */
#define BUILTIN_DEFAULT "builtin:default"
#define BUILTIN_KERNEL "builtin:kernel" /* a cascade that compiles to BPF */

/* The model of a file or of one of those names. NULL means BUILTIN_DEFAULT. */
struct model *builtin_load(const char *path);
/* A file in memory that holds its text, unchecked, or -1. */
int builtin_open(const char *path);
