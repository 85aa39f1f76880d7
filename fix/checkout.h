/* A tree laid out in a sandbox, with the toolchain of one workspace's package manager. */
#pragma once

#include "core/context.h"
#include "core/manager.h"
#include "core/sandbox/command.h"

typedef struct UwCheckout UwCheckout;

/* `workspace` is at its own `root`, and is borrowed, as is `context`. Fails with UW_ERROR_SANDBOX
 * where no sandbox can start, UW_ERROR_MISSING where the manager is not installed, and
 * UW_ERROR_UNSUPPORTED where Upwright cannot run it. */
UwCheckout *uw_checkout_new(UwContext *context, UwTree *tree, const UwWorkspace *workspace,
                            GError **error);
/* See uw_rig_digest. NULL for a branch. Borrowed. */
const char *uw_checkout_digest(const UwCheckout *checkout);
/* Takes up the packages that an earlier process downloaded for the same digest, if they are still
 * there, so that a branch can start from them with no install of this checkout. */
void uw_checkout_recall(UwCheckout *checkout);
/* How many cores its next commands are given among the lanes. */
void uw_checkout_set_cores(UwCheckout *checkout, int cores);
/* Installs what the lockfile says, reaching only the registries. `script`, if not NULL, replaces
 * the manager's command. A failed install is an output with its exit status. A fault outside the
 * repository, such as a registry that is down, is retried and then is an error. */
UwOutput *uw_checkout_install(UwCheckout *checkout, const char *script, int timeout_seconds,
                              GError **error);
/* A checkout of `tree` that starts from what `installed` holds, where that equals a clean install,
 * and else from nothing; install it next. Neither can touch the other's files afterwards, and what
 * uw_checkout_run did to `installed` is not inherited. Freed before `installed`. */
UwCheckout *uw_checkout_branch(UwCheckout *installed, UwTree *tree, const UwWorkspace *workspace,
                               GError **error);
/* Runs a check: no network, and the installed packages' programs on PATH. Later commands see what
 * it wrote, until uw_checkout_reset. */
UwOutput *uw_checkout_run(UwCheckout *checkout, const UwCommand *command, GError **error);
/* Back to just after the install. */
bool uw_checkout_reset(UwCheckout *checkout, GError **error);
/* A regular file as the next command would see it, through no link. Untrusted. */
GBytes *uw_checkout_read(UwCheckout *checkout, const char *path, size_t limit, GError **error);
/* The sorted paths of the tree's files that the install changed or removed. Borrowed. */
const GPtrArray *uw_checkout_dirtied(const UwCheckout *checkout);
/* Whether the install started from the packages of the checkout that it branched from. */
bool uw_checkout_is_update(const UwCheckout *checkout);
/* The manager's install command, for people to read. Borrowed. */
const char *uw_checkout_install_command(const UwCheckout *checkout);

/* UwTool. Borrowed. */
const GPtrArray *uw_checkout_tools(const UwCheckout *checkout);
/* Strings: what the user should know about them. Borrowed. */
const GPtrArray *uw_checkout_notes(const UwCheckout *checkout);
/* Removes its files. */
void uw_checkout_free(UwCheckout *checkout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwCheckout, uw_checkout_free)
