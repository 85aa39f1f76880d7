/* Cargo's TOML files, each read once. */
#pragma once

#include "core/ecosystem.h"
#include "core/syntax/node.h"

typedef struct {
    const UwReading *reading;
    GHashTable *documents;
} UwCargoFiles;

UwCargoFiles uw_cargo_files_init(const UwReading *reading);
/* The top table of a file of the tree or, for an absolute path, of the user's. NULL if it is
 * absent, or broken, which is a gap. Borrowed from `files`. */
const UwNode *uw_cargo_files_get(UwCargoFiles *files, const char *path);
void uw_cargo_files_clear(UwCargoFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwCargoFiles, uw_cargo_files_clear)
