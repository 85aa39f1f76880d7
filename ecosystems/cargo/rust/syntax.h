/* What the reader of releases and the lowering both need of Rust's syntax. */
#pragma once

#include "core/syntax/source.h"

#define UW_RUST_SEGMENT_LIMIT 16
#define UW_RUST_DEPTH_LIMIT 400

typedef struct {
    unsigned count;
    TSNode names[UW_RUST_SEGMENT_LIMIT];
    TSNode arguments[UW_RUST_SEGMENT_LIMIT]; /* the `<...>` after each name, or the null node */
    TSNode qualifier;                        /* the type in `<T as Trait>::name` */
    bool is_global;                          /* it starts with `::` */
} UwRustPath;

/* Appends the segments of `node`. False if it is no path, or too long. */
bool uw_rust_path(TSNode node, UwRustPath *path);
/* Without `r#`. NULL for the null node. The caller owns it. */
char *uw_rust_name(const UwSyntax *syntax, TSNode node);

/* `alias` may be the null node. */
typedef void (*UwRustUseFunc)(const UwRustPath *path, TSNode alias, bool is_glob, void *data);
/* Calls `found` for each leaf of a `use` tree. False if one is too long. */
bool uw_rust_each_use(TSNode tree, UwRustUseFunc found, void *data);

/* Parses a part of `syntax` between `open` and `close`. NULL if that has a fault. */
UwSyntax *uw_rust_reparse(const UwSyntax *syntax, UwSpan span, const char *open, const char *close);
/* What stands between the brackets of a token tree. */
UwSpan uw_rust_inside(TSNode tokens);
/* The string of a `path = "..."` attribute, or NULL. The caller owns it. */
char *uw_rust_path_attribute(const char *attribute);

static inline bool uw_rust_is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (c & 0x80) != 0;
}

typedef enum {
    UW_RUST_OTHER,
    UW_RUST_POINTER,   /* used as what it points to */
    UW_RUST_CONTAINER, /* its first argument is its UW_ROLE_ELEMENT, and others UW_ROLE_ARGUMENT */
} UwRustWrapper;

/* What a generic type of the standard library is to its arguments. */
UwRustWrapper uw_rust_wrapper(const char *name);
bool uw_rust_is_standard(const char *crate);

/* Members of a surface that stand for no item. */
#define UW_RUST_GENERICS "<…>"     /* a function with a parameter for each generic one */
#define UW_RUST_METHODS "_methods" /* what importing a trait or a module adds to other types */
#define UW_RUST_MACROS "_macros"   /* what `#[macro_use]` imports */
#define UW_RUST_CASES "_cases"     /* the variants, fields or supertraits that must be covered */
#define UW_RUST_TRAITS "impl"      /* has a member for each trait that the type implements */
#define UW_RUST_ACCEPTED "_:words" /* of a procedural macro: has a guarantee for each word */
#define UW_RUST_CONSTANT "const"   /* the topic that a call in a constant relies on */
#define UW_RUST_CRATE "_crate"     /* of a macro: the root module, as it may make anything there */
