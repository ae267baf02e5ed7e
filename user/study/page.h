/* A study as one HTML page, with no script and nothing to fetch. */
#pragma once

#include "study/study.h"

/* Replaces the file atomically. */
int page_save(const struct study *study, const char *path);
