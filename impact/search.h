/* Finds the sites of one package's move, from one installed version. */
#pragma once

#include "core/change.h"
#include "impact/code.h"

/* What the searches for one change find. */
typedef struct {
    const UwChange *change;
    GPtrArray *sites;
    GPtrArray *calls; /* see impact/calls.h */
    UwGaps *unread;   /* files and archives */
    UwGaps *doubts;   /* a gap for each use that cannot be judged */
    bool is_used;     /* the code refers to a package of the change */
} UwFinding;

typedef struct {
    UwContext *context;
    const UwEcosystem *ecosystem;
    const UwInventory *inventory;
    UwCode *code;
    const UwMove *move;
    const char *from;
    char *import_name;
    const GPtrArray *sources; /* UwSource; may be NULL */
    UwFinding *finding;
    bool is_direct;
    const UwDependency *dependency; /* of the move; may be NULL */

    GPtrArray *names;    /* that the package is imported by; NULL if they cannot be had */
    GPtrArray *paths;    /* of the files that may import it, and would load that version */
    GPtrArray *governed; /* all files that would, where names are matched; else NULL */
} UwSearch;

void uw_search_run(const UwSearch *search);
UwArchiveQuery uw_search_query(const UwSearch *search);
/* The installed release; NULL, with a gap, if the registry does not have it. */
const UwRelease *uw_search_installed(const UwSearch *search);
