/* A language's imports and namespaces, described: impact/homes.h searches them for what moved, and
 * the editor (fix/rewrite.h) changes them. */
#pragma once

#include "core/surface.h"
#include "core/syntax/source.h"

#define UW_IMPORT_PARTS 16

typedef enum {
    UW_IMPORT_NAME,    /* binds the last part of its path */
    UW_IMPORT_DEFAULT, /* binds a module's default export */
    UW_IMPORT_MODULE,
    UW_IMPORT_ALL, /* a wildcard */
} UwImportKind;

/* One thing that a statement imports. The strings are interned, and each may be NULL. */
typedef struct {
    UwImportKind kind;
    TSNode statement;              /* holds nothing but imports */
    UwSpan lead;                   /* attributes before it, which go where it goes; may be empty */
    UwSpan entry;                  /* what is its alone */
    UwSpan parts[UW_IMPORT_PARTS]; /* of its path; a quoted one is a single part, without quotes */
    unsigned count;
    UwSpan alias;        /* its local name, where that is written out */
    const char *implied; /* its local name, where that is neither written nor a part */

    /* Statements in the style of this one, with `%m` for a module and `%n` for a name. */
    const char *name_form;   /* imports a name from a module */
    const char *module_form; /* imports a module under its own name */
    const char *alias_form;  /* imports a module under a name */
    const char *joiner;      /* between a name and its alias */
    const char *brackets;    /* around several names in `name_form`: "{}" or "" */
    bool is_listed;          /* further names can stand beside its entry, after commas */
    bool is_exported;        /* other files may use it */
} UwImportItem;

typedef struct {
    /* Adds a UwImportItem for each import below `node`, if that is a statement of imports. Returns
     * whether it is one. */
    bool (*read)(const UwSyntax *syntax, TSNode node, GArray *items);
    const char *separator; /* between the parts of a qualified name */
    /* Where a full path needs no import: what goes before one so that nothing hides its start. */
    const char *root;
    /* A module is a member of the one above it, and importing `a.b` binds `a`. */
    bool nests_modules;
    /* A module's shape has the name that its import gets, and that can only qualify others. */
    bool names_modules;

    /* How code spells the module of `package` with that key; NULL if it is none. The caller owns
     * it. */
    char *(*home)(const char *key, const char *package);
    /* The key that asks for all public modules as they load beside `key`. The caller owns it.
     * Optional, where every surface holds the whole release. */
    char *(*whole_key)(const char *key);
    /* Optional: whether a member may be a namespace, inside a module or another. */
    bool (*is_namespace)(UwMemberRole role, const char *name);
    /* Optional: whether users are meant to take `name` from `home`. `owner` declares it. */
    bool (*offers)(const char *home, const char *name, const char *owner);
} UwImportOps;

/* Appends a part to the item's path. False if that is full, or the node is null. */
bool uw_import_add_part(UwImportItem *item, TSNode node);
/* Makes a quoted string the item's path. False for the null node. */
bool uw_import_set_quoted(UwImportItem *item, TSNode string);
/* An interned string, from a pattern for printf. */
const char *uw_import_form(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* For UwImportOps.whole_key, where a module has one key. */
char *uw_import_any_key(const char *key);
