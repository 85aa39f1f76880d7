/* What both the reader of gems and the lowering ask of Ruby's syntax and of its runtime. */
#pragma once

#include "core/surface.h"
#include "core/syntax/source.h"

#define UW_RUBY_DEPTH_LIMIT 400

/* The key of the module that holds a gem's top-level constants. */
#define UW_RUBY_GLOBALS "globals Object"
/* What each class and module has beside its own members. */
#define UW_RUBY_INSIDE_CLASS UW_ASPECT "class"       /* itself, with what is private */
#define UW_RUBY_INSIDE_INSTANCE UW_ASPECT "instance" /* its instances, with what is private */
#define UW_RUBY_INCLUDED UW_ASPECT "included"        /* what a class gains by including it */
/* The topic of a class's guarantees about its subclasses. The top level has it, before a space and
 * a name, for the classes that are not the gem's. */
#define UW_RUBY_HEIRS "heirs"

/* A template is parsed as its code alone, with the offsets kept. */
UwSyntax *uw_ruby_parse(const char *path, GBytes *text, GError **error);
bool uw_ruby_is_template(const char *path);

/* The name that an identifier, a symbol, a key or a plain string spells; empty if it is computed.
 */
UwSpan uw_ruby_name_span(TSNode node);
/* NULL for an empty span. */
const char *uw_ruby_keep(GStringChunk *strings, const UwSyntax *syntax, UwSpan span);
/* A symbol's or a plain string's text, or NULL. */
const char *uw_ruby_word(GStringChunk *strings, const UwSyntax *syntax, TSNode node);
bool uw_ruby_is_constant(TSNode node);
TSNode uw_ruby_argument(TSNode call, unsigned index);
/* The value that a call passes under `key`. */
TSNode uw_ruby_option(const UwSyntax *syntax, TSNode call, const char *key);

/* Whether Ruby itself defines the top-level constant. */
bool uw_ruby_is_core(const char *constant);
extern const char *const uw_ruby_universal_members[];
/* As UwLanguageOps.ambient_members. */
const char *const *uw_ruby_ambient_members(const char *type);
