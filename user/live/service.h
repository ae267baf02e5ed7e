/* The daemon's side of a command: it answers for one station. */
#pragma once

#include "live/station.h"

/* Answers the request on `connection`. Returns true, without answering, if it is to detach. */
bool service_answer(struct station *station, int connection);
/* What `status` would print of it (live/status.h): a new reference, or NULL. */
json_t *service_status(const struct station *station);
/* Answers that request, once it is done. `result` is as station_stop() returned. */
void service_confirm(int connection, int result);
