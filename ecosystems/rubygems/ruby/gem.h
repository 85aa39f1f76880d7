/* The .gem archive, and what its metadata says. */
#pragma once

#include "core/base/error.h"

/* As UwLanguageOps.unpack. */
GHashTable *uw_ruby_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error);
void uw_ruby_read_homes(GHashTable *files, GPtrArray *urls);
bool uw_ruby_is_surface_file(const char *path);
/* Source of an extension, in C or another language. */
bool uw_ruby_is_native_source(const char *path);

typedef struct {
    char *name;
    GPtrArray *folders;    /* its require paths */
    GPtrArray *companions; /* "NAME RANGE" of the gems that it needs and that are named after it */
    bool has_extensions;
} UwRubySpec;

/* Without metadata that can be read, a nameless gem with its code in `lib`. */
UwRubySpec uw_ruby_spec_read(GHashTable *files);
/* The file as `require` names it, with its extension; NULL if it is in no require path. */
const char *uw_ruby_spec_feature(const UwRubySpec *spec, const char *path);
void uw_ruby_spec_clear(UwRubySpec *spec);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwRubySpec, uw_ruby_spec_clear)
