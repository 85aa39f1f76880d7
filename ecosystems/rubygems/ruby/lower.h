/* Lowers Ruby to terms. Shared by lower.c (expressions), lower_calls.c and lower_classes.c.
 * A repository is one unit, whose exports are its top-level constants. A class is a piece with an
 * instance, and a method is a function whose element is what it yields first. */
#pragma once

#include "core/graph.h"
#include "ecosystems/rubygems/ruby/syntax.h"

/* The specifiers of the imports that every file has. No `require` names either. */
#define UW_RUBY_UNIT "(repository)"
#define UW_RUBY_GEMS "(gems)"

typedef struct {
    const UwSyntax *syntax;
    UwGraph *graph;
    UwTerm *unit, *gems, *literal;
    UwTerm *constants; /* the scope in which they are looked up */
    UwTerm *methods;   /* the scope of calls without a receiver */
    UwTerm *locals;
    UwTerm *class;         /* that is being defined; at the top, the exports */
    UwTerm *reopened;      /* a gem's class of the same name */
    UwTerm *self, *target; /* the latter takes the methods that are defined */
    UwTerm *function;      /* NULL outside a method */
    TSNode method;
    UwTerm *described; /* RSpec's `described_class` */
    bool in_block;
    unsigned depth;
} UwRubyLowering;

void uw_ruby_lower_file(const UwSyntax *syntax, UwGraph *graph);

/* lower.c */
UwTerm *uw_ruby_lower(UwRubyLowering at, TSNode node);
/* NULL if no variable has the name. */
UwTerm *uw_ruby_local(UwRubyLowering at, const char *name);
const char *uw_ruby_name(UwRubyLowering at, TSNode node);
UwTerm *uw_ruby_object(UwRubyLowering at, UwTerm *outer, UwSpan span);
/* A scope inside `outer`, which may be NULL, that sees the members of `source`. */
UwTerm *uw_ruby_scope(UwRubyLowering at, UwTerm *outer, UwTerm *source);
UwTerm *uw_ruby_member(UwRubyLowering at, UwTerm *of, const char *name, UwSpan span);
/* A member that `of` need not have. NULL if `of` is. */
UwTerm *uw_ruby_probe(UwTerm *of, const char *name, UwSpan span);
UwTerm *uw_ruby_field(UwTerm *object, const char *name, UwSpan span);
/* The constant that a string such as "A::B" spells, or NULL. */
UwTerm *uw_ruby_spelt_constant(UwRubyLowering at, TSNode string);
/* The code tests for the class that `node` names, and so for its subclasses. */
void uw_ruby_match_class(UwRubyLowering at, TSNode node, UwTerm *class);
void uw_ruby_assign(UwRubyLowering at, TSNode target, UwTerm *value);
/* Gives the block's value. `first` goes to its first parameter. */
UwTerm *uw_ruby_lower_block(UwRubyLowering at, TSNode block, UwTerm *first);

/* lower_calls.c */
UwTerm *uw_ruby_lower_call(UwRubyLowering at, TSNode node);
UwTerm *uw_ruby_lower_super(UwRubyLowering at, TSNode node);
/* What a method, which may be NULL, yields first. */
UwTerm *uw_ruby_yields(UwTerm *method);
/* A call of `callee` with the nodes of `list` from `first`, which may be null. */
UwTerm *uw_ruby_call(UwRubyLowering at, UwTerm *callee, TSNode list, unsigned first);

/* lower_classes.c */
UwTerm *uw_ruby_lower_class(UwRubyLowering at, TSNode node);
UwTerm *uw_ruby_lower_singleton(UwRubyLowering at, TSNode node);
UwTerm *uw_ruby_lower_method(UwRubyLowering at, TSNode node);
UwTerm *uw_ruby_lower_alias(UwRubyLowering at, TSNode node);
void uw_ruby_set_constant(UwRubyLowering at, TSNode name, UwTerm *value);
/* For `include`, `attr_reader` and their like in a class's body. False for any other call. */
bool uw_ruby_lower_macro(UwRubyLowering at, TSNode call, const char *name);
