/* A release's public API, in terms that fit every language: a graph of shapes joined by members.
 * A reader only writes down what each file says. Names, re-exports, inheritance and generics stay
 * symbolic, and impact/view.h works out the few that the repository's code reaches. */
#pragma once

#include "core/base/error.h"

typedef enum {
    UW_SHAPE_OBJECT,    /* its members and those of all its bases; as a scope, `of` is around it */
    UW_SHAPE_UNION,     /* any one of its bases */
    UW_SHAPE_SIGNATURE, /* parameters and a result */
    UW_SHAPE_PRIMITIVE, /* the language's own type `name` */
    UW_SHAPE_LITERAL,   /* the string `name` */
    UW_SHAPE_DATA,      /* whatever the caller puts there */
    UW_SHAPE_UNTYPED,   /* code without types does not say what it is */
    UW_SHAPE_AMBIENT,   /* `name` of the runtime or of a peer, which this upgrade does not change */
    UW_SHAPE_OPEN,      /* could not be seen; `name` says why */
    UW_SHAPE_NAME,      /* `name` in `role`, as seen from the scope `of` */
    UW_SHAPE_PATH,      /* the member of `of` with `role` and `name` */
    UW_SHAPE_APPLY,     /* `of`, with its type variables set to the arguments */
    UW_SHAPE_VARIABLE,  /* a type variable; `of` stands in where it is not set */
    UW_SHAPE_SELF,      /* the object whose member this is */
    UW_SHAPE_OMIT,      /* `of` without the keys in its argument */
    UW_SHAPE_PICK,      /* `of` with only those keys */
    UW_SHAPE_PARTIAL,   /* `of` with every member optional */
    UW_SHAPE_FOREIGN,   /* the module `name` of the package that `of` gives as "NAME RANGE" */
    UW_SHAPE_KINDS,
} UwShapeKind;

/* Only values and types have names. Members of one role keep their order. */
typedef enum {
    UW_ROLE_VALUE,
    UW_ROLE_TYPE,
    UW_ROLE_BASE,
    UW_ROLE_CALL,     /* a signature */
    UW_ROLE_NEW,      /* a constructor's signature */
    UW_ROLE_INSTANCE, /* what a class makes */
    UW_ROLE_INDEX,    /* what any other name gives */
    UW_ROLE_ELEMENT,
    UW_ROLE_AWAITED,
    UW_ROLE_PARAMETER,
    UW_ROLE_RESULT,
    UW_ROLE_VARIABLE,
    UW_ROLE_ARGUMENT,
    /* Of a signature: an object with a value for each parameter that can be passed by name, and an
     * index if any name goes. One that can also be passed by position is optional here. With
     * UW_MEMBER_REST, they are together one more argument by position. */
    UW_ROLE_KEYWORDS,
    UW_ROLE_RECEIVER,  /* of a callback: what `this` is inside it */
    UW_ROLE_THROWN,    /* a checked exception; `note` has its name and those of its ancestors */
    UW_ROLE_QUALIFIER, /* of references only: a value, but of one name a namespace goes first */
    /* Of an object: its member `name` is only another name for the one whose name is `spelling`.
     * `note` is the code that says so. */
    UW_ROLE_SYNONYM,
    UW_ROLES,
} UwMemberRole;

typedef enum {
    UW_MEMBER_OPTIONAL = 1 << 0,
    UW_MEMBER_REST = 1 << 1,       /* a parameter that takes all further arguments */
    UW_MEMBER_ALIAS = 1 << 2,      /* exists only if the NAME or PATH that it stands for does */
    UW_MEMBER_DECLARED = 1 << 3,   /* a module read from type declarations */
    UW_MEMBER_UNLOADABLE = 1 << 4, /* a module that cannot be loaded this way; `note` says why */
    UW_MEMBER_NAMESPACE = 1 << 5,
    UW_MEMBER_OWN_DEFAULT = 1 << 6, /* a module that an import gets whole as its default */
    UW_MEMBER_ABSTRACT = 1 << 7,    /* whatever implements or extends the owner must supply it */
    UW_MEMBER_SPELT = 1 << 8,       /* a declared name that the release's code has, */
    UW_MEMBER_UNSPELT = 1 << 9,     /* or lacks; neither where that was not looked into */
    UW_MEMBER_RAISES = 1 << 10,     /* every use fails; `note` is the code that makes it */
    UW_MEMBER_LENT = 1 << 11,       /* an owner whose members go to what is not the package's */
    UW_MEMBER_BARE = 1 << 12,       /* an owner whose members are only named without a receiver */
    UW_MEMBER_MIXIN = 1 << 13,      /* an owner that a class of any package may inherit from */
    UW_MEMBER_MENDABLE = 1 << 14,   /* its mark lets the toolchain rewrite its uses */
    UW_MEMBER_FINAL = 1 << 20,      /* cannot be overridden or set; an instance, extended */
    UW_MEMBER_PROTECTED = 1 << 21,  /* only for subclasses */
    UW_MEMBER_INCIDENTAL = 1 << 24, /* a module only imports it for its own use */
    UW_MEMBER_NULLABLE = 1 << 22,   /* a value, a result or a parameter whose type allows null */
} UwMemberFlags;

/* Among the keywords: the last parameter, for a block that follows the call's parentheses. */
#define UW_LAST_ARGUMENT "{ }"

/* The ambient base of something that other packages define too, as a class that is opened again. */
#define UW_AMBIENT_SHARED "shared"
/* Starts the name of a member that no code spells, and that is its owner seen another way. */
#define UW_ASPECT "_:"
/* The key of a module that has every object that has members, each under a name of its own. */
#define UW_MODULE_OWNERS "owners"

typedef struct UwShape UwShape;

/* Strings are never NULL, and belong to the surface. */
typedef struct {
    UwMemberRole role;
    UwMemberFlags flags;
    const char *name;
    const UwShape *shape;
    const char *note; /* its deprecation mark, word for word, or a parameter's name; may be empty */
    const char *file; /* of the mark; of a module, a hash of all the text that describes it */
    unsigned line;
    const char *spelling; /* of its type, where any other spelling may not fit; may be empty */
    const char *needs;    /* a feature of the package's that is not on; may be empty */
} UwMember;

struct UwShape {
    UwShapeKind kind;
    UwMemberRole role;
    const char *name;
    const UwShape *of; /* never NULL: UW_SHAPE_DATA where there is none */
    const UwMember *members;
    unsigned count;
    /* Whether what it comes to can depend on type arguments, or on the object that it is read from.
     */
    bool has_variable, has_self;
};

typedef struct UwSurface UwSurface;

/* Checks every index, so `packed` may be untrusted. The graph may have cycles. */
UwSurface *uw_surface_unpack(GBytes *packed, GError **error);
/* The module that was asked for under `key`; NULL if the release has none. */
const UwMember *uw_surface_module(const UwSurface *surface, const char *key);
/* The shape whose values are all of the modules. */
const UwShape *uw_surface_modules(const UwSurface *surface);
const UwShape *uw_surface_shapes(const UwSurface *surface, size_t *count);
void uw_surface_free(UwSurface *surface);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSurface, uw_surface_free)
/* The run of `count` members that have `role`, and `name` unless that is NULL. */
const UwMember *uw_shape_members(const UwShape *shape, UwMemberRole role, const char *name,
                                 unsigned *count);

/* For the readers. */
typedef struct UwDraft UwDraft;
typedef guint32 UwShapeId;

#define UW_DRAFT_DATA ((UwShapeId)0)
#define UW_DRAFT_MODULES ((UwShapeId)1) /* has a value for each module, named by its key */

/* Strings are copied, and may be NULL. */
typedef struct {
    UwMemberRole role;
    const char *name;
    UwShapeId shape;
    UwMemberFlags flags;
    const char *note, *file;
    unsigned line;
    const char *spelling, *needs;
} UwDraftMember;

UwDraft *uw_draft_new(void);
/* A new shape, to which members can be added. */
UwShapeId uw_draft_shape(UwDraft *draft, UwShapeKind kind, const char *name, UwShapeId of);
/* A shape without members. Equal ones are made once. */
UwShapeId uw_draft_leaf(UwDraft *draft, UwShapeKind kind, UwMemberRole role, const char *name,
                        UwShapeId of);
void uw_draft_add(UwDraft *draft, UwShapeId owner, UwDraftMember member);
/* Adds a member with nothing but a role and a shape. */
void uw_draft_link(UwDraft *draft, UwShapeId owner, UwMemberRole role, UwShapeId shape);
/* Marks each value so far by whether any of the texts, which are GBytes, spells its name. */
void uw_draft_mark_spelt(UwDraft *draft, const GPtrArray *texts);
GBytes *uw_draft_pack(UwDraft *draft);
void uw_draft_free(UwDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwDraft, uw_draft_free)
