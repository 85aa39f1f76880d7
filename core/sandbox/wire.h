/* What the parts of the proxy share: sockets that give way when it stops, and what it saw. */
#pragma once

#include "core/sandbox/proxy.h"

#include <curl/curl.h>
#include <poll.h>

typedef struct {
    const UwNetwork *network;
    int stop;    /* readable once the proxy is stopping */
    GMutex lock; /* for the two below */
    GPtrArray *denied;
    char *unreachable;
} UwWire;

/* `waits` has room for one more. False once the proxy is stopping. */
bool uw_wire_await(const UwWire *wire, struct pollfd *waits, size_t count);
bool uw_wire_send(const UwWire *wire, int socket, const char *data, size_t size);
/* A head with no body. `status` may go on with headers. */
bool uw_wire_answer(const UwWire *wire, int client, const char *status);
/* Reads up to the blank line, and perhaps beyond. Returns the head's length, or 0. */
size_t uw_wire_read_head(const UwWire *wire, int client, GString *request);
/* Points `curl` at `url`, through the operator's proxy where that applies. */
void uw_wire_aim(UwWire *wire, CURL *curl, const char *url);
/* Keeps the first such failure, for UwOutput.unreachable. */
void uw_wire_fail(UwWire *wire, const char *address, const char *why);
/* Answers the requests of one connection to a gate, until it ends. */
void uw_wire_forward(UwWire *wire, CURL *curl, const UwGate *gate, int client);
