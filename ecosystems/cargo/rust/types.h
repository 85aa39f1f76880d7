/* Writes a crate's types as shapes (types.c), and its items as a surface (surface.c). */
#pragma once

#include "ecosystems/cargo/rust/crate.h"

typedef struct {
    UwCrate *crate;
    UwDraft *draft;
    UwShapeId table;       /* has every type, so that a reference forgets the variables around it */
    GHashTable *variables; /* each generic item to the UwShapeId of its first variable */
    GPtrArray *pending;    /* the items whose shapes are still to be filled in */
    GHashTable *impls;     /* each type or trait to its impl blocks, as a GPtrArray */
    GHashTable *auto_traits;     /* each type to those that it has */
    UwShapeId accepted, written; /* by the crate's procedural macros */
    bool is_result;              /* what is being written is what a function gives */
    unsigned depth, steps;
} UwRustWriter;

/* The item's shape, which is filled in later. */
UwShapeId uw_rust_shape(UwRustWriter *writer, UwItem *item, UwMemberRole role);
/* The same for use in a type. */
UwShapeId uw_rust_reference(UwRustWriter *writer, UwItem *item);
/* Of a type, or a list of bounds, that is written in `item`. */
UwShapeId uw_rust_type(UwRustWriter *writer, UwItem *item, TSNode type);
/* One spelling for equal types: without paths, lifetimes and the names of generic parameters. */
const char *uw_rust_spelling(UwRustWriter *writer, UwItem *item, TSNode type);
/* The item that a type or a trait names, through references and aliases; or NULL. */
UwItem *uw_rust_named(UwRustWriter *writer, UwItem *item, TSNode type);

/* TSNode for each generic parameter but the lifetimes. The caller owns both arrays. */
GArray *uw_rust_generics(const UwItem *item);
/* TSNode for each bound that `item` puts on the generic parameter `name`. */
GArray *uw_rust_bounds(const UwItem *item, const char *name);
/* The item around `item`, or itself, that has the generic parameter `name`; or NULL. */
UwItem *uw_rust_declarer(UwItem *item, const char *name, unsigned *index);
/* guarantees.c: see core/guarantee.h. */
void uw_rust_add_auto_traits(UwRustWriter *writer, UwItem *item, UwShapeId traits);
unsigned uw_rust_count_lifetimes(const UwItem *item);
UwShapeId uw_rust_implementers(UwRustWriter *writer, UwItem *trait);
/* Whoever calls `function` relies on those of `trait`, which may be NULL or any other item. */
void uw_rust_share_implementers(UwRustWriter *writer, UwShapeId function, UwItem *trait);
/* For an impl of the crate's trait for another crate's type. */
void uw_rust_promise_impl(UwRustWriter *writer, UwItem *impl, UwItem *trait);
void uw_rust_promise_function(UwRustWriter *writer, UwItem *item, UwShapeId function);
void uw_rust_promise_macro(UwRustWriter *writer, UwShapeId macro);

/* Adds the public API of the crate, and returns its root module. */
UwShapeId uw_rust_write(UwCrate *crate, UwDraft *draft);
