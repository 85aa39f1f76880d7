/* How pure code gets documents. A step asks for what it needs; whatever has not arrived yet is
 * requested, and the step is run again from the start once all of that is there. So a look-up is
 * plain straight-line code, and thousands of them share the network without threads. */
#pragma once

#include "core/base/http.h"

typedef struct UwAsker UwAsker;

/* The reply, which may hold an error, or NULL if it has yet to arrive. Borrowed from the asker.
 * Ask for all that may be needed before giving up: the requests go out together. */
const UwReply *uw_ask(UwAsker *asker, const UwRequest *request);
/* Whether this run of the step was refused anything. If so its results are thrown away. */
bool uw_asker_is_waiting(const UwAsker *asker);

typedef void (*UwStep)(UwAsker *asker, void *data);

UwAsker *uw_asker_new(UwHttp *http);
/* Runs `step` now, and again from uw_http_wait until one run has had all that it asked for. An
 * asker runs one step at a time, and remembers its replies for later ones. */
void uw_asker_start(UwAsker *asker, UwStep step, void *data);
/* Not while it is waiting. */
void uw_asker_free(UwAsker *asker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwAsker, uw_asker_free)
