/* Cargo.lock, versions 1 to 4. */
#pragma once

#include "ecosystems/cargo/files.h"

/* The strings are borrowed from the document. */
typedef struct {
    const char *name, *version;
    const char *source; /* NULL for a package in a folder */
    UwSpan span;        /* of the version */
    const UwNode *dependencies;
    UwOrigin origin; /* that of its replacement, where [replace] gives one */
    bool declared;   /* for the caller: a manifest accounts for it */
} UwCargoLocked;

typedef struct {
    GPtrArray *packages; /* UwCargoLocked */
    GHashTable *by_name;
} UwCargoLock;

/* NULL if the file is absent or cannot be read, which is a gap. */
UwCargoLock *uw_cargo_lock_read(UwCargoFiles *files, const char *path);
/* The UwCargoLocked elements of that name; NULL if there is none. Borrowed. */
const GPtrArray *uw_cargo_lock_named(const UwCargoLock *lock, const char *name);
/* The package of that name that lies in a folder, or NULL. Borrowed. */
const UwCargoLocked *uw_cargo_lock_member(const UwCargoLock *lock, const char *name);
/* The set of what `member`, which may be NULL, depends on. The caller owns it. */
GHashTable *uw_cargo_lock_references(const UwCargoLocked *member);
bool uw_cargo_lock_is_referenced(GHashTable *references, const UwCargoLocked *package);
void uw_cargo_lock_free(UwCargoLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwCargoLock, uw_cargo_lock_free)
