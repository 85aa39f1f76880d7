/* What the installed Maven and Gradle know. Every result is the caller's. */
#pragma once

#include "core/context.h"

/* Maven's folder, as far as it shows without running Maven; else NULL. */
char *uw_maven_home(void);
/* The address of `central`. */
char *uw_maven_default_url(GError **error);
/* What Gradle says of its shorthands for repositories; empty if it cannot be asked. It takes
 * seconds to start, so its answer is cached. */
char *uw_gradle_addresses(UwContext *context);
/* The address behind one of them, such as "google"; else NULL. */
char *uw_gradle_address_in(const char *addresses, const char *shorthand);
