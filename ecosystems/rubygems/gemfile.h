/* What a Gemfile and the files that it pulls in declare, read without running them. Every branch of
 * a condition is read. */
#pragma once

#include "core/gaps.h"
#include "core/inventory.h"
#include "ecosystems/rubygems/value.h"

typedef struct {
    const char *name;
    const char *range; /* NULL if none is written, or it is unreadable */
    const char *file;
    unsigned line;
    const char *range_file; /* with `span`, where the range is written */
    UwSpan span;            /* several strings have one span, over the quotes between them */
    const char *section;    /* static */
    UwOrigin origin;
    const UwRubyValue
        *source;     /* its own registry, which may be unknown; NULL for the general ones */
    bool unreadable; /* its requirement or its options are known only by running it */
    bool optional;   /* under a condition, or for some platforms: it may not be locked */
} UwGemDeclaration;

/* Owns all that it points to, but for what uw_gemfile_new borrows. */
typedef struct {
    GPtrArray *declarations; /* UwGemDeclaration */
    GPtrArray *sources;      /* UwRubyValue: the general registries, which may be unknown */
    GPtrArray *gemspecs;     /* the paths of those read */
    GPtrArray *own_names;    /* the gems that they build */
    char *floor;             /* the lowest Ruby that any of the files allows */
    bool floor_is_unreadable;
    gint64 cooldown_days;
    /* Code that may declare gems which are not listed here. A lockfile can settle these. */
    UwGaps *doubts;

    UwRubyValues *values;
    GHashTable *gemspecs_by_folder;
    UwGaps *gaps;
    GPtrArray *git_options; /* the keys that `git_source` adds */
    GHashTable *methods;    /* the names that `def` defines */
    GHashTable *open_files;
    unsigned specifications; /* how many Gem::Specification.new were met */
} UwGemfile;

/* `gemspecs_by_folder` maps a folder to the list of its gemspecs' paths. Broken files go to `gaps`.
 * All three are borrowed. */
UwGemfile *uw_gemfile_new(UwTree *tree, GHashTable *gemspecs_by_folder, UwGaps *gaps);
void uw_gemfile_read(UwGemfile *gemfile, const char *path);
/* `is_own` is for the project's own gemspec, rather than that of a gem that it takes from a path,
 * whose floor and development dependencies do not bind it. */
void uw_gemfile_read_gemspec(UwGemfile *gemfile, const char *path, bool is_own);
void uw_gemfile_free(UwGemfile *gemfile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwGemfile, uw_gemfile_free)
