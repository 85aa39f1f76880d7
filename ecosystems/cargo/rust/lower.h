/* Lowers a file of the repository: its paths and types (lower_paths.c), items (lower_items.c),
 * expressions (lower_values.c), patterns (lower_patterns.c), and macros and examples
 * (lower_macros.c). A method's first argument stands for its receiver. */
#pragma once

#include "core/graph.h"
#include "ecosystems/cargo/rust/syntax.h"

/* Copied wherever a part of it changes. */
typedef struct UwRustPlace UwRustPlace;
struct UwRustPlace {
    UwGraph *graph;
    const UwSyntax *syntax;
    size_t offset; /* from the syntax's bytes to the file's; it may wrap around */
    unsigned depth;
    UwTerm *crates;           /* the outermost scope */
    UwTerm *scope, *items;    /* the innermost, and the innermost that is not a variable's */
    UwTerm *module;           /* the scope of the module */
    const UwRustPlace *outer; /* around a `mod` block */
    const char *folder;       /* of that block's modules, below the file's own */
    UwTerm *methods;          /* the traits in scope, as their UW_RUST_METHODS */
    UwTerm *result, *exit;    /* where `return` and `break` put their values */
    bool has_modules;         /* other files may see the private items */
    UwTerm *nothing;
    UwTerm *accepted; /* the UW_RUST_ACCEPTED of the file's derives and attributes */
    bool is_constant; /* the code here runs while it is compiled */
};

void uw_rust_lower(const UwSyntax *syntax, UwGraph *graph);

/* Terms. `at` gives the span. */
UwSpan uw_rust_span(const UwRustPlace *place, TSNode node);
UwTerm *uw_rust_term(const UwRustPlace *place, UwTerm term, TSNode at);
/* NULL for an `of` that is NULL or nothing. */
UwTerm *uw_rust_member(const UwRustPlace *place, UwTerm *of, UwMemberRole role, const char *name,
                       TSNode at, UwTermFlags flags);
/* A member without a name, that a container has and other values may lack. */
UwTerm *uw_rust_part(const UwRustPlace *place, UwTerm *of, UwMemberRole role, TSNode at);
UwTerm *uw_rust_container(const UwRustPlace *place, UwTerm *element, TSNode at);
/* Whatever either is. NULL adds nothing. */
UwTerm *uw_rust_either(const UwRustPlace *place, UwTerm *a, UwTerm *b);
UwTerm *uw_rust_typed(const UwRustPlace *place, UwTerm *type, UwTerm *value, TSNode at);
/* Gives an object a declared field. */
UwTerm *uw_rust_put(UwTerm *object, UwMemberRole role, const char *name, UwTerm *value);
/* The value is copied, compared or printed, by traits that no name here tells. */
void uw_rust_use_traits(const UwRustPlace *place, UwTerm *value, TSNode at);
/* A copy of the place, inside a new scope. */
UwRustPlace uw_rust_enter(const UwRustPlace *place);
/* A copy one level deeper; false, with a fault, past the limit. */
bool uw_rust_descend(const UwRustPlace *place, TSNode node, UwRustPlace *inner);

/* Paths and types. */
UwTerm *uw_rust_import(const UwRustPlace *place, const char *specifier, TSNode at);
/* The first `count` segments, of which all but the last are types or modules. */
UwTerm *uw_rust_follow(const UwRustPlace *place, const UwRustPath *path, unsigned count,
                       UwMemberRole role);
/* NULL if the node is no path. */
UwTerm *uw_rust_lower_path(const UwRustPlace *place, TSNode node, UwMemberRole role);
UwTerm *uw_rust_lower_type(const UwRustPlace *outer, TSNode node);
/* Checks a method's generic arguments. */
void uw_rust_turbofish(const UwRustPlace *place, UwTerm *function, TSNode arguments, TSNode at);
UwTerm *uw_rust_tuple(const UwRustPlace *place, TSNode node,
                      UwTerm *(*lower)(const UwRustPlace *place, TSNode part));
/* Declares an item's generic parameters in the place's scope. */
void uw_rust_lower_generics(const UwRustPlace *place, TSNode item);

/* Items and statements, in the place's scope. Gives the value of the last. */
UwTerm *uw_rust_lower_list(const UwRustPlace *outer, TSNode list);
/* Moves the place into the scope of a new module. */
void uw_rust_open_module(UwRustPlace *place);
/* A function or a closure. */
UwTerm *uw_rust_lower_function(const UwRustPlace *outer, TSNode node);
UwTerm *uw_rust_lower_value(const UwRustPlace *outer, TSNode node);
/* Moves the place into the scope of the new variables. */
void uw_rust_lower_let(UwRustPlace *place, TSNode node);
/* The same for each `let` of a condition. */
void uw_rust_lower_condition(UwRustPlace *place, TSNode node);

/* Declares a pattern's variables in the place's scope. */
void uw_rust_bind(const UwRustPlace *place, TSNode pattern, UwTerm *value);
/* The same for a pattern that must always match. */
void uw_rust_bind_whole(const UwRustPlace *place, TSNode pattern, UwTerm *value);
UwTerm *uw_rust_lower_match(const UwRustPlace *place, TSNode node);
/* The code names every field or variant of `type`: see UW_TERM_EXHAUSTIVE. */
void uw_rust_cover(const UwRustPlace *place, UwTerm *type, TSNode at, UwTermFlags flags);

/* `is_kept` says that the code goes on to use what the macro makes. */
UwTerm *uw_rust_lower_macro(const UwRustPlace *place, TSNode node, bool is_kept);
void uw_rust_lower_attribute(const UwRustPlace *place, TSNode node);
/* Lets every name and path among some tokens escape. */
void uw_rust_lower_tokens(const UwRustPlace *place, TSNode tokens);
/* The tests in the file's documentation comments. */
void uw_rust_lower_examples(const UwRustPlace *place);
