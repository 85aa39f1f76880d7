/* How values move through one source file, in terms that fit every language. A language lowers its
 * syntax to terms, and impact/flow.h follows a package's values through them. Wherever a term is
 * expected, NULL is a value of which nothing is known. */
#pragma once

#include "core/base/text.h"
#include "core/surface.h"
#include "core/tree.h"

typedef enum {
    UW_TERM_JOIN,    /* whatever flows into it */
    UW_TERM_NOTHING, /* null and its like */
    UW_TERM_LITERAL, /* of the primitive type `name`; a string's text is `detail` */
    UW_TERM_IMPORT,  /* the module `name`, loaded in the language's mode `detail` */
    UW_TERM_NAME,    /* the variable `name` in `role`, as seen from the scope `of` */
    UW_TERM_MEMBER,  /* what `of` has in `role`; UW_ROLE_INDEX is a computed name */
    UW_TERM_CALL,    /* of `of`, in UW_ROLE_CALL or UW_ROLE_NEW */
    UW_TERM_TYPED,   /* `stored`, declared to have the type `of` */
    UW_TERM_OBJECT, /* has fields: an object, a list, a function, a class, or a scope inside `of` */
    UW_TERM_FIELD,  /* of the object `of`; a scope's is a variable */
} UwTermKind;

typedef enum {
    UW_TERM_UNKNOWN = 1 << 0, /* something unknown flows into it too */
    UW_TERM_STORES = 1 << 1,  /* a name or a member that is set to `stored` */
    UW_TERM_OPEN = 1 << 2, /* a call with uncounted arguments; an object read by computed names */
    UW_TERM_IMPORTS = 1 << 3,  /* a member that an import or a re-export names */
    UW_TERM_FOLLOWED = 1 << 4, /* a built-in method, or its callback, whose effect is lowered too */
    UW_TERM_PINNED = 1 << 5,   /* a variable, or a use of it, whose name means something more */
    UW_TERM_AWAITED = 1 << 6,  /* a call whose result is waited for at once */
    UW_TERM_GUESSED = 1 << 7,  /* a string that may or may not be an import */
    UW_TERM_SUBCLASS = 1 << 8, /* a TYPED whose object inherits from the type; an instance */
    UW_TERM_DECLARED = 1 << 9, /* a field that the source declares */
    /* An object that other files of the unit add to, under the same name: a type whose methods are
     * declared apart, a class that is opened again. It is `stored` in a field of the exports, or of
     * another piece. Whatever holds a piece sees the fields of all. */
    UW_TERM_PIECE = 1 << 10,
    UW_TERM_TENTATIVE = 1 << 11, /* a member or a module that the package may or may not have */
    UW_TERM_ABSTRACT =
        1 << 12, /* a subclass's TYPED that need not supply abstract members; such a field */
    UW_TERM_SUBSCRIPT = 1 << 13, /* an INDEX that gives an element, and never a named member */
    UW_TERM_STATIC = 1 << 14,    /* a constant, which is nothing but what flows into it */
    UW_TERM_OWNED = 1 << 15,     /* a bare name that can only be a member of the code's class */
    UW_TERM_DISCARDED = 1 << 16, /* a call whose result is not used */
    /* A member that lists the fields or variants which the code here names in full; an index stands
     * for hidden ones. With UW_TERM_OPEN the code only needs there to be none hidden. */
    UW_TERM_EXHAUSTIVE = 1 << 24,
    UW_TERM_RECEIVER = 1 << 25, /* an argument that stands for the receiver of a method */
    UW_TERM_NOMINAL = 1 << 26,  /* an object that fits by its declared type, not by its fields */
    /* A tentative member, or its call, that the name alone ties to the value. */
    UW_TERM_BY_NAME = 1 << 27,
    /* A field that says that it overrides; a member that is assigned to. */
    UW_TERM_OVERRIDES = 1 << 17,
    UW_TERM_VISIBLE = 1 << 30, /* an import's variable, which other files can import in turn */
    UW_TERM_INERT = 1 << 29,   /* a named argument whose evaluation does nothing */
    UW_TERM_GUARDED = 1 << 28, /* a member or an import that the code can do without */
} UwTermFlags;

typedef struct UwGraph UwGraph;
typedef struct UwTerm UwTerm;

/* Terms and their strings belong to the graph. */
struct UwTerm {
    UwTermKind kind;
    UwMemberRole role;
    UwTermFlags flags;
    const char *name;
    /* Of a member or a field whose name is a variable's too: what joins a new name to the old. */
    const char *detail;
    UwSpan span; /* of the name, where there is one */
    UwGraph *graph;
    UwTerm *of, *stored;
    UwTerm *twin; /* the member that the same import names in the other role */
    /* Of a call: an OBJECT with a declared field for each argument passed by name, and a BASE for
     * those spread in. Where the language has such arguments, every call has one. */
    UwTerm *keywords;
    UwTerm *rival;    /* of a tentative member: the one that goes first; of a name, the last one */
    UwTerm *variable; /* that a name refers to, or that a member is bound to */
    GPtrArray *parts; /* a call's arguments, as JOINs, or an object's fields; may be NULL */
    GSList *targets;  /* the terms that it flows into */
    void *state;      /* the resolver's */
};

struct UwGraph {
    char *path;
    UwTree *tree; /* that holds the file; may be NULL. Borrowed. */
    GPtrArray *terms;
    GPtrArray *escapes;   /* the terms that go where they cannot be followed */
    UwTerm *exports;      /* the object that other files import */
    unsigned unread_line; /* the first that could not be parsed or lowered; 0 if there is none */
    GHashTable *fields;
    GHashTable *words; /* every variable's name, declared or not */
    GStringChunk *strings;
};

UwGraph *uw_graph_new(const char *path);
/* Copies the term and its strings. */
UwTerm *uw_graph_add(UwGraph *graph, UwTerm term);
void uw_graph_escape(UwTerm *term);
/* Lets a scope see the members of `source` by their bare names: a wildcard import, the file's own
 * unit, or `this`. They come after the scope's variables and, unless `shadows`, after those of the
 * scopes around it. Of two sources of one scope the first goes first. */
void uw_scope_include(UwTerm *scope, UwTerm *source, bool shadows);
/* Resolves the names. Call it once, after the last of them is added. */
void uw_graph_close(UwGraph *graph);
void uw_graph_free(UwGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwGraph, uw_graph_free)

void uw_term_flow(UwTerm *from, UwTerm *to);
/* Adds a call's next argument. */
void uw_term_pass(UwTerm *call, UwTerm *argument, UwSpan span);
/* `name` is NULL for the roles without names, and a parameter's is its index. May give NULL. */
UwTerm *uw_term_find(const UwTerm *object, UwMemberRole role, const char *name);
/* That field, added if need be. */
UwTerm *uw_term_field(UwTerm *object, UwMemberRole role, const char *name);
UwTerm *uw_term_parameter(UwTerm *function, unsigned index, bool add);
/* Lets calls pass `parameter`, of a function of the repository's, by name. */
void uw_term_name_parameter(UwTerm *function, const char *name, UwTerm *parameter);
