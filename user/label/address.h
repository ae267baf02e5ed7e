/* IP addresses as label files write them. */
#pragma once

#include "flow.h"
#include "table/cell.h"

/* nDPI writes :0: as ::, so an IPv6 address may have up to four and stand for as many others. */
#define ADDRESS_MAX_READINGS 4

struct address_readings {
	union flow_address address[ADDRESS_MAX_READINGS];
	size_t count; /* 0 if the text is no address */
	uint8_t ip_version;
};

void address_read(const struct cell *cell, struct address_readings *readings);
