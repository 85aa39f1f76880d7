/* Between gemfile.c, which walks Ruby's statements, and dsl.c, which knows what the methods of
 * Gemfiles and gemspecs mean. */
#pragma once

#include "ecosystems/rubygems/gemfile.h"

/* What the enclosing blocks say of the gems inside them. */
typedef struct {
    const UwRubyValue *source;
    UwOrigin origin;
    bool in_group;
    bool in_runtime_group; /* one other than development and test */
    bool optional;
} UwGemBlock;

typedef enum {
    UW_GEM_FILE_GEMFILE,
    UW_GEM_FILE_OWN_GEMSPEC,
    UW_GEM_FILE_PATH_GEMSPEC,
} UwGemFileKind;

/* The walk over one file. */
typedef struct {
    UwGemfile *gemfile;
    UwGemFileKind kind;
    UwRubyScope scope;
    UwGemBlock block;
    GPtrArray *assigned; /* the variables set since the innermost branch began */
    TSNode spec;         /* the parameter of the block of Gem::Specification.new; may be null */
} UwGemWalk;

typedef struct {
    TSNode node;
    const UwRubyValue *arguments; /* a list; for `spec.name = VALUE`, the value itself */
} UwGemCall;

/* May change `walk->block`, which then holds for the call's own block. */
typedef void (*UwGemMethod)(UwGemWalk *walk, const UwGemCall *call);

/* NULL for a method that means nothing in that kind of file. A setter's name ends in `=`. */
UwGemMethod uw_gem_find_method(const UwGemWalk *walk, const char *method, bool has_receiver);
/* Reads another file within the walk's blocks. */
void uw_gem_walk_file(const UwGemWalk *from, const char *path, UwGemFileKind kind);
/* Records that the code at `node` may declare gems that cannot be read. */
void uw_gem_walk_doubt(const UwGemWalk *walk, TSNode node);
