/* Chooses the features to take from tables. A text column yields one COLUMN=VALUE for each value.
 */
#pragma once

#include "input/columns.h"

/*
 * Adds to `chosen` the features in `named`, or if that is NULL every feature column of the first
 * table, saying what it left out unless `quiet`.
 */
int choice_make(const struct columns *tables, size_t count, const struct names *named, bool quiet,
		struct names *chosen);
