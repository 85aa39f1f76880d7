/* Which module, or which of the repository's files, an import loads. See UwLanguageOps. */
#pragma once

#include "core/language.h"

bool uw_py_mentions(GBytes *text, const char *name);
void uw_py_guess_imports(GBytes *text, GPtrArray *specifiers);
char *uw_py_module_key(const UwImport *import, const char *name);
char *uw_py_local_file(const UwImport *import, bool *is_guess);
bool uw_py_may_load(const char *specifier, const char *path);
