/*
 * How commands reach a daemon: one request and one reply, each a JSON object with descriptors,
 * over an abstract Unix socket. Such a socket belongs to its network namespace and vanishes with
 * its process. Its name ends in random digits, so no one can take it first.
 */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <sys/socket.h>

#define CONTROL_MAX_FDS 12

struct control_message {
	json_t *body;
	int fd[CONTROL_MAX_FDS];
	size_t fd_count;
};

struct control_address {
	char name[64];
};

/* Listens on behalf of an interface, without blocking. */
int control_listen(uint32_t ifindex);
/* A waiting connection from root or this user, or -1. Anyone else is hung up on. */
int control_accept(int listener);

/* Lists the sockets that claim to serve an interface, for the caller to free. */
size_t control_find(uint32_t ifindex, struct control_address **found);
/* Returns the connection and who is at its other end, or -1. Records no error. */
int control_connect(const struct control_address *address, struct ucred *peer);
/* Limits each wait on a connection; 0 is for ever. */
void control_set_patience(int connection, unsigned int seconds);

/* The descriptors stay the caller's. */
int control_send(int connection, const struct control_message *message);
/* The reply that makes the other end fail with the recorded error. */
void control_send_error(int connection);
/* Fails, with the sender's message, on receiving an error. Release the message either way. */
int control_receive(int connection, struct control_message *message);
void control_release(struct control_message *message);
