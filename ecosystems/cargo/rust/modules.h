/* How the repository's files and manifests lead to one another. An import's specifier is a crate's
 * name, "crate", "super" or "super::super", "mod NAME" or "path FILE". */
#pragma once

#include "core/language.h"

/* The mode of a manifest's import, which gives the dependency's features. */
#define UW_RUST_FEATURES "features"

/* Whether the text may declare a module that has a file of its own. */
bool uw_rust_has_modules(GBytes *text);
void uw_rust_guess_imports(GBytes *bytes, GPtrArray *specifiers);
char *uw_rust_local_file(const UwImport *import, bool *is_guess);
/* "FEATURE,... NAME": those that are asked for, and the crate's name, or "crate" for any. */
char *uw_rust_module_key(const UwImport *import, const char *name);
/* Lowers each feature that a Cargo.toml asks of a dependency. */
void uw_rust_lower_manifest(GBytes *text, UwGraph *graph);
