/* Reads a published package's API into a draft: from its declarations, or else from what its code
 * does at the top level. Shared by reader.c (files), statements.c, types.c and values.c. */
#pragma once

#include "core/language.h"
#include "ecosystems/npm/js/entry.h"
#include "ecosystems/npm/js/syntax.h"

bool uw_js_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error);

/* A file, a namespace or an ambient module: whatever has exports. */
typedef struct {
    char *path;
    UwShapeId declared;                /* the exported declarations, which its own code sees too */
    UwShapeId exports;                 /* those, and what export lists and `export *` add */
    UwShapeId required, imported;      /* what `require` and `import *` give */
    UwShapeId assigned, assigned_type; /* by `module.exports =` or `export =`; 0 if none */
    bool is_module;                    /* it has an import or an export statement */
} UwJsSpace;

typedef struct {
    UwJsPackage package;
    UwDraft *draft;
    GHashTable *spaces; /* a path, "module NAME" or "OWNER NAME" to its UwJsSpace */
    GPtrArray *unread;  /* UwJsSpace */
    UwJsSpace *global;
    GHashTable *known;   /* "OWNER NAME" to the shape last stored there */
    GHashTable *objects; /* the shapes to which code can add members, to their names */
    GChecksum *digest;   /* of all that has been read */
} UwJsReader;

typedef struct UwJsVariable UwJsVariable;
struct UwJsVariable {
    UwShapeId owner; /* in `known` */
    const UwJsVariable *outer;
};

/* Where a node stands. Passed down by value. */
typedef struct {
    UwJsReader *reader;
    UwDraft *draft;
    const UwSyntax *syntax;
    UwJsSpace *file, *space;
    UwShapeId scope;
    const UwJsVariable *variables; /* the scopes whose names are settled while reading */
    UwShapeId *returned;           /* in a function that is called at once: gets its result */
    unsigned depth;
    bool is_typed;
    bool is_dormant; /* in a function that loading the file does not run */
} UwJsPlace;

/* reader.c */
UwJsSpace *uw_js_space(UwJsReader *reader, const char *key);
/* The space of a relative specifier's file, which will be read; NULL if there is none. */
UwJsSpace *uw_js_relative_space(UwJsPlace at, const char *specifier);
UwShapeId uw_js_load(UwJsPlace at, const char *specifier, UwJsLoad load);
UwShapeId uw_js_leaf(UwJsPlace at, UwShapeKind kind, const char *name);
void uw_js_mark_open(UwJsPlace at, UwShapeId object, const char *why);
/* Adds a member, with the deprecation mark of the comment before `node`. */
void uw_js_add(UwJsPlace at, UwShapeId owner, TSNode node, UwDraftMember member);
void uw_js_remember(UwJsPlace at, UwShapeId owner, const char *name, UwShapeId shape);
/* Each gives 0 for a name that it does not know. */
UwShapeId uw_js_recall(UwJsPlace at, UwShapeId owner, const char *name);
UwShapeId uw_js_recall_variable(UwJsPlace at, const char *name);

/* statements.c */
void uw_js_read_block(UwJsPlace at, TSNode block);
/* Gives a pattern's names their parts of `shape`. */
void uw_js_bind(UwJsPlace at, UwShapeId owner, TSNode statement, TSNode pattern, UwShapeId shape);

/* types.c */
UwShapeId uw_js_type(UwJsPlace at, TSNode node);
/* An interface's or an alias's type. */
UwShapeId uw_js_declared_type(UwJsPlace at, TSNode declaration);
/* A name, a dotted name or a member of `import("x")`. */
UwShapeId uw_js_reference(UwJsPlace at, TSNode node, UwMemberRole role);
UwShapeId uw_js_container(UwJsPlace at, const char *ambient, UwMemberRole role, UwShapeId content);
/* Each fills in `object`. The comment before `statement` may deprecate it. */
void uw_js_read_function(UwJsPlace at, TSNode node, TSNode statement, UwShapeId object);
void uw_js_read_class(UwJsPlace at, TSNode node, UwShapeId object);

/* values.c */
UwShapeId uw_js_value(UwJsPlace at, TSNode node);
/* A new object to which code can add members. */
UwShapeId uw_js_object(UwJsPlace at, const char *name);
/* `shape` if it is such an object, else one that inherits from it. */
UwShapeId uw_js_as_object(UwJsPlace at, UwShapeId shape);
UwShapeId uw_js_instance(UwJsPlace at, UwShapeId class);
/* For code that is not followed: it may add anything to the objects that it names. */
void uw_js_expose(UwJsPlace at, TSNode node);

/* functions.c */
/* The signature of a function without types. What it stores in `this` goes to `instance`. */
UwShapeId uw_js_plain_signature(UwJsPlace at, TSNode function, UwShapeId instance);
