/* A release's items, gathered from its module tree (crate.c), and what its paths name (names.c). */
#pragma once

#include "core/surface.h"
#include "ecosystems/cargo/rust/features.h"
#include "ecosystems/cargo/rust/syntax.h"

typedef enum {
    UW_ITEM_MODULE,
    UW_ITEM_STRUCT,
    UW_ITEM_ENUM,
    UW_ITEM_VARIANT,
    UW_ITEM_TRAIT,
    UW_ITEM_ALIAS,
    UW_ITEM_FUNCTION,
    UW_ITEM_CONSTANT,
    UW_ITEM_FIELD,
    UW_ITEM_MACRO,
    UW_ITEM_IMPL,
    UW_ITEM_USE,
    UW_ITEM_GLOB,
    UW_ITEM_MADE,     /* by a macro that is not expanded */
    UW_ITEM_EXTERNAL, /* another crate, or a path into one */
} UwItemKind;

/* Strings belong to the crate, and may be NULL. */
typedef struct UwItem UwItem;
struct UwItem {
    UwItemKind kind;
    const char *name;
    UwItem *parent;
    const UwSyntax *syntax;
    TSNode node;
    bool is_public, is_non_exhaustive;
    const char *needs;       /* a feature that is not on */
    const char *note, *file; /* its deprecation mark, and where it is written */
    unsigned line;
    const char *derives; /* the traits' names, among other words */
    const char *source;  /* of a macro, its text; of a made item, a hash of what makes it */
    const char *unseen;  /* why not all of it is known */
    const char *path;    /* of a `use`, joined by spaces; of another crate, "NAME RANGE" */
    GPtrArray *children; /* in order */
    GPtrArray *globs;    /* those among them; may be NULL */
    GHashTable *names;   /* each name to its last child; may be NULL */
    UwItem *namesake;    /* the child before it with that name */

    UwItem *targets[2]; /* of a `use`, as a value and as a type */
    bool is_resolved[2];
    unsigned misses;
    bool is_exposed; /* of another crate: some of it is re-exported */
    bool is_busy;    /* its bounds are being written */
    UwShapeId shapes[2];
    UwShapeId implementers; /* of a trait: has a guarantee for each type of another crate */
};

typedef struct {
    GHashTable *files;
    const UwNode *manifest;
    GHashTable *enabled;
    UwItem *root, *outside; /* the children of `outside` are the other crates */
    GPtrArray *items, *syntaxes;
    GHashTable *macros; /* the name of each `macro_rules!` to its item */
    GHashTable *paths;  /* the files that are being read */
    GStringChunk *strings;
    unsigned depth;
    size_t expanded; /* bytes */
} UwCrate;

/* Borrows its arguments. `root` is NULL if the release has no library. */
UwCrate *uw_crate_read(GHashTable *files, const UwNode *manifest, GHashTable *enabled);
void uw_crate_free(UwCrate *crate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwCrate, uw_crate_free)
/* Copies the item, and makes it a child of its parent. */
UwItem *uw_crate_add(UwCrate *crate, UwItem item);
const char *uw_crate_keep(UwCrate *crate, char *owned);
/* A hash of the words and signs of `text`, and of `more`, which may be NULL. */
const char *uw_crate_hash(UwCrate *crate, const char *text, const char *more);
/* The path's names, joined by spaces. */
const char *uw_crate_spell(UwCrate *crate, const UwSyntax *syntax, const UwRustPath *path);

UwItem *uw_item_child(const UwItem *owner, const char *name);
bool uw_item_has_role(const UwItem *item, UwMemberRole role);
/* The crate that an external item is in. */
UwItem *uw_item_crate(UwItem *external);
/* What a path names, seen from inside `place`; NULL if that is not known. */
UwItem *uw_crate_resolve(UwCrate *crate, UwItem *place, const char *path, UwMemberRole role);
/* What a `use` names, or any other item itself; NULL if it has nothing in that role. */
UwItem *uw_crate_target(UwCrate *crate, UwItem *item, UwMemberRole role);
