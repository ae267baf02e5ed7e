/* Labels by well-known port. */
#pragma once

#include "meter/record.h"

struct ports;

/* The built-in table, overridden by `additions`: each is [tcp/|udp/]PORT[-PORT]=LABEL,... */
struct ports *ports_new(const char *const *additions, size_t count);
void ports_free(struct ports *ports);

/* The label of the server's port, or NULL. */
const char *ports_find(const struct ports *ports, const struct record *record);
