/* The command line: one table of options, of which each command takes some. */
#pragma once

#include "core/base/error.h"

typedef enum {
    UW_TAKES_AS_OF = 1 << 0,
    UW_TAKES_OFFLINE = 1 << 1,
    UW_TAKES_SCAN = 1 << 2,
    UW_TAKES_FROM = 1 << 3,
    UW_TAKES_CHECKS = 1 << 4,
    UW_TAKES_COMMITS = 1 << 5,
    UW_TAKES_DRY_RUN = 1 << 6,
    UW_TAKES_LIMIT = 1 << 7,
    UW_TAKES_NO_EDITS = 1 << 8,
    UW_TAKES_DIFF = 1 << 20,
} UwTakes;

/* Every string is owned, and NULL unless it was given. */
typedef struct {
    char *package, *repository;
    gboolean help, json, offline, resolve, impact, all, sarif, dry_run, no_edits;
    gboolean diff;
    char *as_of, *fail_on, *from, *base, *head, *limit;
    char *workspace, *install, *typecheck, *build, *lint, *test, *timeout;
} UwArguments;

typedef struct UwSession UwSession;

typedef struct {
    const char *name;
    const char *operands; /* as the help shows them */
    const char *summary;
    const char *details;
    bool needs_package, takes_repository;
    UwTakes takes;
    /* False if it could not run. */
    bool (*run)(UwSession *session, GError **error);
} UwVerb;

/* `words` starts with the command's name. Even on failure `json` is set, and `arguments` has to be
 * cleared. */
bool uw_arguments_parse(UwArguments *arguments, const UwVerb *verb, char **words, GError **error);
/* An option's whole number, from 1 up; `fallback` if `text` is NULL. */
bool uw_arguments_count(const char *option, const char *text, int fallback, int *count,
                        GError **error);
void uw_arguments_print_help(const UwVerb *verb);
void uw_arguments_clear(UwArguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwArguments, uw_arguments_clear)
