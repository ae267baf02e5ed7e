/* The manual page and the shell completion, made from the tables that parse the command line. */
#pragma once

#include <stdio.h>

void manual_print_page(FILE *out);
void manual_print_completion(FILE *out);
