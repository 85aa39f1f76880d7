/* Reads a release's surface from its stubs and its code. A file is parsed, and a name given a
 * shape, only when something that was asked for leads there. Shared by bindings.c (what a block
 * binds), hooks.c and names.c (what a name stands for), types.c (annotations), values.c
 * (expressions), functions.c, classes.c, marks.c (deprecations) and reader.c (modules). */
#pragma once

#include "core/language.h"
#include "ecosystems/pypi/python/syntax.h"

#define UW_PY_STAR_KEY "star " /* before a module's name: what `import *` gets of it */

bool uw_py_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error);

typedef struct UwPyReader UwPyReader;
typedef struct UwPyScope UwPyScope;
typedef struct UwPyBinding UwPyBinding;

/* Where a node stands. Passed down by value. */
typedef struct {
    UwPyReader *reader;
    UwPyScope *scope;
    const UwSyntax *syntax;
    const char *path;
    bool is_conditional, is_for_typing;
} UwPyPlace;

/* A deprecation. `note` is NULL if there is none. */
typedef struct {
    const char *note, *file;
    unsigned line;
    bool raises;   /* every use fails */
    bool is_meant; /* to raise is the function's job, so only what calls it may be marked */
} UwPyMark;

typedef enum {
    UW_PY_VALUE,    /* of the expression `node`, declared as `type`; either may be missing */
    UW_PY_ENTERED,  /* what `with` makes of `node` */
    UW_PY_RECEIVER, /* a method's first parameter */
    UW_PY_FUNCTION,
    UW_PY_CLASS,
    UW_PY_MODULE,  /* `inner` */
    UW_PY_IMPORT,  /* `module`, or its `member` */
    UW_PY_OUTSIDE, /* the dotted `member`, which may be empty, of a module that is not the release's
                    */
    UW_PY_UNSEEN,  /* `member` says why */
} UwPyKind;

/* Strings and bindings belong to the reader. */
struct UwPyBinding {
    UwPyKind kind;
    const char *name;
    UwPyPlace at;
    TSNode node, type;
    const char *module, *member;
    UwPyBinding *other; /* the next overload, or the next value of a variable */
    UwPyBinding *code;  /* what a stub's binding declares */
    UwPyScope *inner;   /* once it is read */
    UwPyMark mark;
    UwShapeId shape, result, keywords; /* each UW_DRAFT_DATA until it is made */
    bool is_marked, is_busy, is_attribute;
    bool has_setter;
    bool is_crowded; /* one of so many overloads that the result says nothing */
};

/* A module, a class or a function. */
struct UwPyScope {
    UwPyScope *outer;
    UwPyBinding *owner;
    GHashTable *bindings; /* by name */
    GPtrArray *order;     /* the names, as they are first bound */
    GPtrArray *links;     /* bindings: the imports of `*`, the bases, or the attributes of `self` */
    GPtrArray *listed;    /* the names in `__all__`; NULL unless they are all known */
    GArray *returns;      /* TSNode */
    const char *unseen;   /* why it may have further names, or NULL */
    bool is_package, is_namespace, has_list, is_searched;
};

struct UwPyReader {
    GHashTable *files;
    UwDraft *draft;
    GHashTable *requirements;
    GHashTable *modules; /* each dotted name that was tried, to its binding or to NULL */
    GPtrArray *bindings, *scopes, *syntaxes;
    GStringChunk *strings;
    GQueue pending; /* the bindings whose shapes lack their members */
    UwShapeId untyped, anything, bytes;
    unsigned depth;
};

/* reader.c */
/* Takes `text`, which may be NULL, and gives a copy that the reader owns. */
const char *uw_py_keep(UwPyReader *reader, char *text);
/* Each recursion goes through here. Pair a true answer with `reader->depth--`. */
bool uw_py_descend(UwPyReader *reader);
UwShapeId uw_py_leaf(UwPyReader *reader, UwShapeKind kind, const char *name);
UwShapeId uw_py_path(UwPyReader *reader, UwShapeId of, UwMemberRole role, const char *name);
/* `member` with the mark as its note. */
UwDraftMember uw_py_marked(UwDraftMember member, UwPyMark mark);

/* bindings.c */
UwPyBinding *uw_py_binding_new(UwPyBinding binding);
/* Sets the owner's `inner`, and gives the place inside it. */
UwPyPlace uw_py_enter(UwPyBinding *owner);
void uw_py_scope_free(UwPyScope *scope);
UwPyBinding *uw_py_bind(UwPyBinding binding);
void uw_py_collect(UwPyPlace at, TSNode block);

/* names.c */
/* The release's module, or NULL. */
UwPyBinding *uw_py_module(UwPyReader *reader, const char *name);
/* The scope of a module, a class or a function, which is read on first use. */
UwPyScope *uw_py_inner(UwPyBinding *binding);
/* What a module or a class has under `name`, from its star imports or bases too; or NULL. */
UwPyBinding *uw_py_find(UwPyBinding *owner, const char *name);
/* What that member stands for, be it a submodule or of something outside; NULL if it is unknown. */
UwPyBinding *uw_py_member_of(UwPyBinding *owner, const char *name);
/* Whether a module would be in a package of the release's own, and not in a shared namespace. */
bool uw_py_is_inside(UwPyReader *reader, const char *name);
/* What a binding stands for, past imports and aliases. NULL for NULL. */
UwPyBinding *uw_py_follow(UwPyBinding *binding);
/* What a name or a chain of them stands for; NULL if that depends on a value. */
UwPyBinding *uw_py_resolve(UwPyPlace at, TSNode node);
/* Whether `import *` passes the name on. */
bool uw_py_is_exported(const UwPyScope *module, const char *name);
/* The class around a place, or NULL. */
UwPyBinding *uw_py_class_at(UwPyPlace at);

/* hooks.c */
/* Binds the names that a module's `__getattr__` answers for, or marks the module as unseen. */
void uw_py_read_hook(UwPyBinding *hook);

/* types.c */
UwShapeId uw_py_type(UwPyPlace at, TSNode node);
/* What the binding means in an annotation. */
UwShapeId uw_py_type_of(UwPyBinding *binding);
/* What `Self` means there. */
UwShapeId uw_py_self(UwPyPlace at);
UwShapeId uw_py_either(UwPyReader *reader, UwShapeId a, UwShapeId b);
/* A value of the runtime's type `name` that holds `part` in `role`. */
UwShapeId uw_py_holder(UwPyReader *reader, const char *name, UwMemberRole role, UwShapeId part);
/* Adds a method that takes anything. */
void uw_py_add_method(UwPyReader *reader, UwShapeId owner, const char *name, UwShapeId result);

/* values.c */
UwShapeId uw_py_value(UwPyPlace at, TSNode node);
UwShapeId uw_py_shape(UwPyBinding *binding);

/* functions.c */
bool uw_py_is_property(const UwPyBinding *binding);
bool uw_py_is_decorated(const UwPyBinding *binding, const char *const *names);
/* Whether a function is called on an object or a class, which it gets first. */
bool uw_py_has_receiver(const UwPyBinding *function);
UwShapeId uw_py_result(UwPyBinding *function);
/* What a parameter declared as `type`, which may be the null node, takes. */
UwShapeId uw_py_accepted(UwPyPlace at, TSNode type);
/* Adds a signature for each overload. With `is_unbound`, a method's receiver is passed too. */
void uw_py_add_signatures(UwPyBinding *function, UwShapeId owner, UwMemberRole role,
                          bool is_unbound);

/* classes.c */
/* Binds a class's bases and the attributes that its methods set. */
void uw_py_read_class(UwPyBinding *class);
UwShapeId uw_py_instance(UwPyBinding *class);
void uw_py_fill_class(UwPyBinding *class);

/* wrapping.c */
/* Gives `owner` the UW_WRAPPING of a function or a class, if it has one. */
void uw_py_add_wrapping(UwPyBinding *binding, UwShapeId owner);

/* words.c */
void uw_py_add_words(UwPyReader *reader);

/* marks.c */
UwPyMark uw_py_mark(UwPyBinding *binding);
/* Adds to `owner` what says that `name` is only an alias, if it is. */
void uw_py_add_synonym(UwPyBinding *binding, const char *name, UwShapeId owner);
/* That of the statements of a block, or of a module, which always run. */
UwPyMark uw_py_block_mark(UwPyPlace at, TSNode block);
/* Adds to `marks`, by name, a UwPyMark for each argument that the function warns of. */
void uw_py_keyword_marks(UwPyBinding *function, GHashTable *marks);
