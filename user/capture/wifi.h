/* 802.11 and its radio headers, as the `start` of their link types. */
#pragma once

#include "capture/link.h"

uint32_t wifi_start(const struct capture_frame *frame, struct link_start *start);
uint32_t wifi_start_radiotap(const struct capture_frame *frame, struct link_start *start);
/* Prism or AVS: drivers write either under Prism's number. */
uint32_t wifi_start_prism(const struct capture_frame *frame, struct link_start *start);

/* Moves `start` on to the packet at start->next, and returns its layer. */
uint32_t wifi_next(const struct capture_frame *frame, struct link_start *start);
