/* A gem's classes, gathered from all of its files before any is written down, since each file can
 * add to each. Shared by model.c (look-ups), declarations.c and macros.c (the walk), results.c
 * (what methods give), guarantees.c and surface.c. Everything belongs to the reader. */
#pragma once

#include "core/language.h"
#include "ecosystems/rubygems/ruby/gem.h"
#include "ecosystems/rubygems/ruby/syntax.h"

typedef struct UwRubySpace UwRubySpace;
typedef struct UwRubyMethod UwRubyMethod;

typedef struct {
    const char *path;
    UwSyntax *syntax;
    const char *hash; /* of its code; NULL until it is needed */
} UwRubyFile;

typedef struct {
    UwRubySpec spec;
    UwRubySpace *root;
    GPtrArray *spaces;     /* each after the one around it */
    GPtrArray *files;      /* UwRubyFile */
    GHashTable *features;  /* what can be required */
    GHashTable *homes;     /* the same, as uw_ruby_fold gives them */
    GPtrArray *evaluators; /* UwRubyMethod: the receivers of `instance_eval` */
    GPtrArray *pool;
    GStringChunk *strings;
    bool is_native;
    const char *native_source; /* a hash of what the extension defines; NULL without its source */
    const char *unread;        /* why a file's code is missing altogether; may be NULL */
} UwRubyReader;

/* The methods of a class or a module itself, or those of its instances. */
typedef struct {
    UwRubySpace *space;
    GHashTable *methods;   /* name to UwRubyMethod */
    GHashTable *variables; /* "@name" to a UwRubyMethod that holds what is assigned */
    GPtrArray *bases;      /* UwRubySide, nearest first */
    GPtrArray *foreign;    /* the names of the bases that the gem does not define */
    const char *open;      /* why it may have further methods, or NULL */
    const char *source;    /* a hash of the text that makes those; NULL if that is not known */
    bool is_lent;          /* it is mixed into something that is not the gem's */
    bool is_dsl;           /* blocks or files are evaluated in it */
    bool reads_files;
    UwShapeId shape, inside;
} UwRubySide;

/* A class or a module. */
struct UwRubySpace {
    const char *name; /* in full */
    UwRubySpace *outer;
    GHashTable *constants; /* name to UwRubyMethod */
    UwRubySide self, instance;
    GPtrArray *hooks; /* UwRubySide: what including it extends a class with */
    bool is_class;
    bool is_own;  /* otherwise, other gems may define it too */
    bool is_core; /* Ruby does */
    UwShapeId constants_shape;
};

typedef struct UwRubyNest UwRubyNest;
struct UwRubyNest {
    UwRubySpace *space;
    const UwRubyNest *outer;
};

typedef enum {
    UW_RUBY_PUBLIC,
    UW_RUBY_PRIVATE,
    UW_RUBY_MODULE_FUNCTION,
} UwRubyVisibility;

typedef struct {
    UwRubyReader *reader;
    const UwRubyFile *file;
    const UwRubyNest *nest;
    UwRubySide *self;   /* has the methods that `self` has */
    UwRubySide *target; /* takes the methods that are defined */
    UwRubyVisibility *visibility;
    unsigned depth;
    bool in_method, in_block;
    bool in_hook; /* the code runs for a class that includes the module */
} UwRubyPlace;

typedef enum {
    UW_RUBY_DEFINED, /* `node` has its parameters and its body */
    UW_RUBY_READER,  /* of the instance variable `variable` */
    UW_RUBY_WRITER,
    UW_RUBY_RECORD, /* the constructor that the call `node` makes for its fields */
    UW_RUBY_LOOSE,  /* only its name is known */
    UW_RUBY_VALUE,  /* a constant or a variable, set to `space` or else to `node` */
} UwRubyMethodKind;

struct UwRubyMethod {
    UwRubyMethodKind kind;
    UwRubyPlace at;
    TSNode node;
    const char *variable;
    UwRubySpace *space;
    UwRubyMethod *other;    /* an earlier definition, which may be the one that runs */
    UwRubyMethod *original; /* of an alias, which `node` makes */
    const char *original_name;
    bool is_private;
    bool is_guess; /* a macro names it, and may or may not define it */
    UwDraftMember mark;
    UwShapeId shape;
    bool is_inferred, gives_self;
    UwRubySide *result;
};

/* model.c */
UwRubyReader *uw_ruby_reader_new(GHashTable *files);
void uw_ruby_reader_free(UwRubyReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwRubyReader, uw_ruby_reader_free)
void *uw_ruby_hold(UwRubyReader *reader, const void *data, size_t size);
const char *uw_ruby_say(UwRubyReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* As uw_ruby_keep, of a whole node. */
const char *uw_ruby_text(UwRubyPlace at, TSNode node);
/* Lower case letters and digits alone, so that `Foo::BarBaz` and `foo/bar_baz` are the same. */
const char *uw_ruby_fold(UwRubyReader *reader, const char *name);
UwRubySpace *uw_ruby_declare(UwRubyReader *reader, UwRubySpace *outer, const char *name);
/* The class or module that a constant or `self` names, or NULL. */
UwRubySpace *uw_ruby_resolve(UwRubyPlace at, TSNode node);
/* Own or inherited. A guess counts only where there is nothing else. May give NULL. */
UwRubyMethod *uw_ruby_find(UwRubySide *side, const char *name);
/* Whether it inherits from something that the gem does not define. */
bool uw_ruby_has_foreign(UwRubySide *side);
UwRubyMethod *uw_ruby_define(UwRubyPlace at, UwRubySide *side, const char *name,
                             UwRubyMethod method);
/* `why` follows the file's name. */
void uw_ruby_open(UwRubyPlace at, UwRubySide *side, const char *why);
/* Adds to a hash, which may be NULL. The order of the additions does not matter. */
const char *uw_ruby_mix(UwRubyReader *reader, const char *hash, const char *text);
void uw_ruby_deprecate(UwRubyPlace at, UwRubyMethod *method, TSNode mark);

/* declarations.c */
/* With `only_outline`, only the classes and modules. */
void uw_ruby_read_files(UwRubyReader *reader, bool only_outline);
void uw_ruby_walk(UwRubyPlace at, TSNode node);
void uw_ruby_walk_body(UwRubyPlace at, UwRubySpace *space, TSNode body);
UwRubyMethod *uw_ruby_read_method(UwRubyPlace at, UwRubySide *side, const char *name, TSNode node);

/* macros.c */
void uw_ruby_read_call(UwRubyPlace at, TSNode node);
/* A name is NULL where it is computed. */
void uw_ruby_alias(UwRubyPlace at, TSNode code, const char *name, const char *original);

/* results.c. Both give NULL where the code does not tell. */
UwRubySide *uw_ruby_result(UwRubyMethod *method);
/* What the method yields first. */
UwRubySide *uw_ruby_yielded(UwRubyMethod *method);

/* guarantees.c: see core/guarantee.h. */
void uw_ruby_write_ancestors(UwRubyReader *reader, UwDraft *draft, const UwRubySpace *class);
void uw_ruby_write_words(UwRubyReader *reader, UwDraft *draft, UwShapeId owners);
/* Those of a method that takes a hash, reads keys from it, and does nothing else with it. */
void uw_ruby_write_keys(UwDraft *draft, const UwRubyMethod *method, UwShapeId signature);

/* surface.c */
void uw_ruby_read_names(GHashTable *files, GPtrArray *names);
bool uw_ruby_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error);
