/* The models in models/, which are part of the program. Their cards describe them. */
#pragma once

#include "learn/model.h"

/* Each stands for a built-in model wherever a command takes the path of a model file. */
#define BUILTIN_DEFAULT "builtin:default"
#define BUILTIN_KERNEL "builtin:kernel" /* a cascade that compiles to BPF */

/* As model_load(), but it also knows the names above, and NULL means BUILTIN_DEFAULT. */
struct model *builtin_load(const char *path);
