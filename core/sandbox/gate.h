/* Gates: how a manager that runs strangers' code reads a registry with a password. It speaks plain
 * HTTP to a loopback port that stands for the registry's origin, and the proxy asks the registry,
 * with the credential. A list of gates is a GPtrArray of UwGate. */
#pragma once

#include "core/base/macros.h"

typedef struct {
    char *origin;  /* "https://host", as the settings spell it */
    char *address; /* "http://127.0.0.1:PORT", in the sandbox */
    guint16 port;
    GHashTable *credentials; /* a URL to the Authorization header for what lies below it */
    char *ca_file;           /* may be NULL */
} UwGate;

GPtrArray *uw_gates_new(void);
/* Has the gate for the origin of `url` send `authorization` for what lies below `url`. A new gate
 * takes a port that none of the URLs in `taken` has. Copies everything. */
void uw_gates_add(GPtrArray *gates, const char *url, const char *authorization, const char *ca_file,
                  const GPtrArray *taken);
/* The gate for the origin of `url`, or NULL. Borrowed. */
const UwGate *uw_gates_find(const GPtrArray *gates, const char *url);
/* `url`, without a user or password, as the sandbox is to ask for it. NULL if it is no http or
 * https URL. The caller owns it. */
char *uw_gates_inward(const GPtrArray *gates, const char *url);
/* Text from the sandbox, with each gate's origin in place of its address. The caller owns it. */
GBytes *uw_gates_outward(const GPtrArray *gates, GBytes *text);
/* The header for a request for `path`, from the narrowest URL that covers it, or NULL. Borrowed. */
const char *uw_gate_credential(const UwGate *gate, const char *path);
/* A registry's text as the sandbox may see it: its links lead to the gates, and have no user or
 * password. The caller owns it. */
GBytes *uw_gates_relink(const GPtrArray *gates, GBytes *text);
