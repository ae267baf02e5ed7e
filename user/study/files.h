/* The two files of a study. */
#pragma once

#include "study/study.h"

/*
 * Runs the study and writes its report. The figures go to `csv`, or if that is NULL beside the
 * report, with -figures.csv for its extension. A path that cannot be written, or that is an input,
 * is refused before the work starts.
 */
int study_write(const struct study_settings *settings, const char *report, const char *csv);
