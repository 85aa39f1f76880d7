/* The values of the Ruby expressions that Gemfiles and gemspecs use, worked out without running
 * any. Whatever goes beyond that is unknown, never a guess. The environment counts as empty where
 * the file itself gives a default, and is never read. */
#pragma once

#include "core/syntax/source.h"
#include "core/tree.h"

#define UW_RUBY_DEPTH_LIMIT 200

typedef enum {
    UW_RUBY_UNKNOWN,
    UW_RUBY_UNSET, /* an environment variable: unknown, but `||` moves on to its default */
    UW_RUBY_NIL,   /* or false */
    UW_RUBY_TEXT,  /* a string, symbol or number */
    UW_RUBY_LIST,
    UW_RUBY_HASH,
} UwRubyKind;

/* Never NULL, read-only, and owned by the UwRubyValues. */
typedef struct {
    UwRubyKind kind;
    const char *text;
    /* Where the text is written. For a template with one variable, where that is written; NULL for
     * other computed text. */
    const char *path;
    UwSpan span;
    GPtrArray *items; /* UwRubyValue: a list's, or a hash's keys and values in turn */
} UwRubyValue;

extern const UwRubyValue uw_ruby_unknown;

/* Owns values, and bounds the work that all the files of one Gemfile may cause. */
typedef struct {
    UwTree *tree; /* borrowed; what File.read reads */
    GPtrArray *all;
    GStringChunk *strings;
    size_t work;
} UwRubyValues;

UwRubyValues *uw_ruby_values_new(UwTree *tree);
/* Counts `amount` of work. False once there has been too much; every value is unknown from then. */
bool uw_ruby_values_spend(UwRubyValues *values, size_t amount);
void uw_ruby_values_free(UwRubyValues *values);

/* One file being read. Paths in values are relative to its folder. */
typedef struct {
    UwRubyValues *values;
    const char *path; /* lives as long as the values */
    const UwSyntax *syntax;
    GHashTable *variables; /* variables and constants: an owned name to UwRubyValue */
    unsigned depth;
} UwRubyScope;

/* An argument list is a list, whose options are a hash at its end. */
const UwRubyValue *uw_ruby_evaluate(UwRubyScope *scope, TSNode node);
/* The text of the file that `path` names. */
const UwRubyValue *uw_ruby_read_file(UwRubyScope *scope, const UwRubyValue *path);
/* The path in the tree that `path` names, or NULL. The caller owns it. */
char *uw_ruby_tree_path(const UwRubyScope *scope, const UwRubyValue *path);
/* A list's item; unknown past its end, and for anything else. */
const UwRubyValue *uw_ruby_item(const UwRubyValue *list, size_t index);
/* A hash's value; NULL if it has no such key. `hash` may be NULL. */
const UwRubyValue *uw_ruby_get(const UwRubyValue *hash, const char *key);
/* Adds the texts in a value and its nested lists to `texts`, as UwRubyValue, passing over nil and
 * hashes. False if any part is unknown. */
bool uw_ruby_collect_texts(UwRubyValues *values, const UwRubyValue *value, GPtrArray *texts);
