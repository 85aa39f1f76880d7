/* The only way out of a sandbox: to the hosts and ports on a list. */
#pragma once

#include "core/sandbox/command.h"
#include "core/sandbox/gate.h"
#include "core/sandbox/launch.h"

/* Borrowed. */
typedef struct {
    GPtrArray *urls;         /* of which only the host and port count */
    const char *upstream;    /* the operator's own proxy; may be NULL */
    const char *no_upstream; /* the hosts that skip it, as in NO_PROXY; may be NULL */
    const GPtrArray *gates;  /* may be NULL */
    const char
        *pages;      /* a pattern for the content types whose links a gate rewrites; may be NULL */
    bool only_gates; /* an origin with a gate cannot be reached any other way */
} UwNetwork;

typedef struct UwProxy UwProxy;

/* Borrows `network`, and adds the variables that name the proxy to `launch`. */
UwProxy *uw_proxy_new(const UwNetwork *network, UwLaunch *launch);
/* Serves a started sandbox, on threads of its own. Programs skip a proxy for loopback, so each
 * loopback port on the list is opened inside too, and leads to that port alone. */
bool uw_proxy_start(UwProxy *proxy, UwLaunch *launch, GError **error);
/* Ends every connection, and fills in `denied` and `unreachable`. */
void uw_proxy_finish(UwProxy *proxy, UwOutput *output);
void uw_proxy_free(UwProxy *proxy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwProxy, uw_proxy_free)
