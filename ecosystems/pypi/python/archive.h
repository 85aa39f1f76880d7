/* A wheel or a source archive, laid out as it would be installed. */
#pragma once

#include "core/base/error.h"

bool uw_py_is_surface_file(const char *path);
/* Besides the files by their installed paths, the table has "FOLDER/" for each folder with modules,
 * "NAME.so" for each native module, and "METADATA". The caller owns it. */
GHashTable *uw_py_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error);
/* The dotted name of the module or the folder at a path of that table, or NULL. The caller owns it.
 */
char *uw_py_module_at(const char *path);
/* Adds the top-level modules, and in place of a namespace package what the release puts in it. */
void uw_py_read_names(GHashTable *files, GPtrArray *names);
void uw_py_read_homes(GHashTable *files, GPtrArray *urls);
/* Maps the likely import name of each dependency to "NAME RANGE". The caller owns the table. */
GHashTable *uw_py_read_requirements(GHashTable *files);
