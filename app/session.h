/* One command's run: what it was given, what it works on, and what it answers. */
#pragma once

#include "app/arguments.h"
#include "core/base/json.h"
#include "notice/scan.h"

/* All of it is owned but the arguments. */
struct UwSession {
    const UwArguments *arguments;
    UwContext *context;
    UwGaps *gaps;
    const char *folder;
    UwTree *tree;
    UwConfig *config;
    UwScan *scan;
    json_t *document; /* the command's own fields, with --json */
    GBytes *written;  /* more of them: an object, not empty, that is text already */
    bool says_no;     /* exit 1 */
};

/* Loads the operator's settings. */
bool uw_session_start(UwSession *session, GError **error);
/* Opens the repository at a revision, or with NULL as it is on disk, and reads its settings. */
bool uw_session_open(UwSession *session, const char *revision, GError **error);
/* Scans for the package, or the change's id, on the command line. `change` is borrowed from the
 * scan, which the caller owns. With `to_fix`, it also finds the packages that must move along, and
 * may use the sandbox. */
UwScan *uw_session_find_change(UwSession *session, bool to_fix, const UwChange **change,
                               GError **error);
/* A line for the user to type next, with the repository's folder. The caller owns it. */
char *uw_session_command(const UwSession *session, const char *verb, const char *operand);
void uw_session_clear(UwSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwSession, uw_session_clear)

/* `word` as a shell needs it. The caller owns it. */
char *uw_shell_word(const char *word);
