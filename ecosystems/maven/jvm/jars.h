/* The classes on a class path. Only the jars' directories are read at first, and a class is
 * unpacked when it is asked for: libarchive could only go through every file in turn. */
#pragma once

#include "core/base/error.h"

/* A class path as one archive: each jar's name, whether the upgrade decides its version, and its
 * bytes. */
#define UW_JARS_TYPE "a(sbay)"
/* Ends the name of a jar that only documents another, and whose damage is no harm. */
#define UW_JARS_SOURCES "-sources.jar"

typedef struct {
    GHashTable *entries;     /* each class's binary name, as in "a/b/C$D", to where it is */
    GHashTable *packages;    /* "a.b" to a list of the binary names of its top-level classes */
    GHashTable *moving;      /* the packages of the jars that the upgrade decides */
    GHashTable *own;         /* those of the first jar that has any class */
    GHashTable *capitalised; /* the packages that are named like classes, or lie in such a one */
    GHashTable *sources;     /* the path of each Java file in a sources jar, to where it is */
    GPtrArray *held;
    GStringChunk *strings;
} UwJars;

/* The language's `unpack`: each jar under a name of its own, and the first one's wanted files. */
GHashTable *uw_jars_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error);
/* Borrows the bytes in `files`, which come from uw_jars_unpack. */
UwJars *uw_jars_open(GHashTable *files, GError **error);
/* NULL if the class is absent or damaged. The caller owns it. */
GBytes *uw_jars_read(const UwJars *jars, const char *name);
/* Likewise, of a Java file. */
GBytes *uw_jars_read_source(const UwJars *jars, const char *path);
void uw_jars_free(UwJars *jars);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwJars, uw_jars_free)
