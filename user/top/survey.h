/* Fills a board from the kernel's tables, one look at a time. */
#pragma once

#include "top/board.h"

struct survey;

/* Of one interface, or with NULL of every table in this namespace. */
struct survey *survey_new(const char *interface);
void survey_free(struct survey *survey);

int survey_look(struct survey *survey, struct board *board);
/* The interfaces of the latest look. */
const char *survey_title(const struct survey *survey);
