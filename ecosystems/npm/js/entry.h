/* Which file of a published package a specifier loads, as Node.js and TypeScript decide it. */
#pragma once

#include "core/syntax/node.h"

typedef struct {
    GHashTable *files; /* path to GBytes */
    const UwNode *manifest;
} UwJsPackage;

typedef enum {
    UW_JS_IMPORT = 0,
    UW_JS_REQUIRE = 1 << 0,
    UW_JS_TYPES = 1 << 1, /* its declarations, rather than its code */
} UwJsLoad;

/* Each gives a path that the caller owns, or NULL. */

/* For a subpath: ".", "./sub" or "#private". */
char *uw_js_entry(const UwJsPackage *package, const char *subpath, UwJsLoad load);
/* For a path that may lack its extension, or be a folder. */
char *uw_js_probe(const UwJsPackage *package, const char *path, UwJsLoad load);

/* Whether Node.js takes the file for an ES module. */
bool uw_js_is_es_module(const UwJsPackage *package, const char *path);
/* The subpath that `specifier` asks of the package `name`, or NULL. The caller owns it. */
char *uw_js_subpath(const char *specifier, const char *name);
/* The name that code imports a package by: "@types/a__b" describes "@a/b". The caller owns it. */
char *uw_js_import_name(const char *package);
