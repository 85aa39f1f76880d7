/* Reads go.mod and go.work, which share one syntax. */
#pragma once

#include "core/base/text.h"

typedef struct {
    const char *path;
    const char *version; /* NULL where the line gives none */
    UwSpan span;         /* of the version, without quotes */
} UwGoModule;

typedef struct {
    UwGoModule module;
    bool indirect;
} UwGoRequire;

typedef struct {
    UwGoModule old; /* without a version, every version is replaced */
    UwGoModule new; /* without a version, a folder */
} UwGoReplace;

typedef struct {
    const char *low, *high; /* both are included */
    const char *reason;     /* may be empty */
} UwGoRetract;

/* Owns all that it points to. The strings may be NULL. */
typedef struct {
    const char *module;
    const char *deprecated; /* the module's `Deprecated:` paragraph */
    const char *go, *toolchain;
    GPtrArray *requirements; /* UwGoRequire */
    GPtrArray *replacements; /* UwGoReplace */
    GPtrArray *exclusions;   /* UwGoModule */
    GPtrArray *retractions;  /* UwGoRetract */
    GPtrArray *uses;         /* folders, as strings */
    GPtrArray *tools;        /* package paths, as strings */
    unsigned directives;     /* how many were read */
    /* The first line that could not be read, and why. The other lines are still read. */
    char *problem;
    GStringChunk *strings;
} UwGoModFile;

UwGoModFile *uw_go_mod_file_read(GBytes *text);
/* The folder that a package has in a module, "." for its top; NULL if its path is not below the
 * module's. Borrowed from `package`. */
const char *uw_go_folder_in(const char *module, const char *package);
/* The requirement with the longest path that `package` is in, or NULL. */
const UwGoModule *uw_go_provider(const UwGoModFile *file, const char *package);
void uw_go_mod_file_free(UwGoModFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwGoModFile, uw_go_mod_file_free)
