/* Works out what a surface's shapes come to: follows names, re-exports, bases and type arguments,
 * within fixed limits, and only when asked. Everything returned belongs to the viewer. */
#pragma once

#include "core/surface.h"

typedef struct UwViewer UwViewer;
/* All that one value can be. Equal views are the same pointer. */
typedef struct UwView UwView;

/* The module that a UW_SHAPE_FOREIGN stands for, or NULL if it cannot be had. */
typedef const UwShape *(*UwLinkFunc)(const UwShape *foreign, void *data);

UwViewer *uw_viewer_new(UwLinkFunc link, void *data);
void uw_viewer_free(UwViewer *viewer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwViewer, uw_viewer_free)

const UwView *uw_view_of(UwViewer *viewer, const UwShape *shape);
/* A view of the same viewer, of something without types. */
const UwView *uw_view_unseen(const UwView *view);
/* And of an object without members. */
const UwView *uw_view_empty(const UwView *view);
/* Either may be NULL. */
const UwView *uw_view_join(const UwView *a, const UwView *b);

typedef struct {
    const UwView *view;          /* NULL if there is no such member */
    const UwMember *deprecation; /* where every declaration of it is deprecated */
    const char *owner;           /* the name of the type that declares it; may be empty */
    UwMemberFlags flags;         /* of the first declaration */
    const char *spelling;        /* likewise; NULL if there is none */
    const char *needs;           /* the feature that it needs, if each declaration needs one */
    bool optional;
    bool is_abstract; /* no declaration of it has a body */
} UwFound;

/* `name` is NULL for the roles without names. */
UwFound uw_view_find(const UwView *view, UwMemberRole role, const char *name);
/* The names in a role, each once. The caller owns the list, but not its strings. */
GPtrArray *uw_view_names(const UwView *view, UwMemberRole role);
/* What `new` makes of it; NULL if it is no class. */
const UwView *uw_view_instance(const UwView *view);

typedef struct {
    const UwView *view; /* of the signature alone */
    const UwMember *member;
    unsigned required, most; /* arguments; `most` is G_MAXUINT with a rest parameter */
} UwSignature;

/* UwSignature for UW_ROLE_CALL or UW_ROLE_NEW. The caller owns the array. */
GArray *uw_view_signatures(const UwView *view, UwMemberRole role);
/* The parameter as it is declared; NULL past the last. */
const UwMember *uw_signature_member(const UwSignature *signature, unsigned index);
/* NULL if the signature takes no argument there. */
const UwView *uw_signature_parameter(const UwSignature *signature, unsigned index);

/* The `index`th of the shapes that make up the view; NULL past the last. */
const UwShape *uw_view_shape(const UwView *view, unsigned index);
/* The kind of one of those: a reference that leads out of the package is ambient. */
UwShapeKind uw_shape_kind(const UwShape *shape);
/* Whether one of those is an object that only inherits. */
bool uw_shape_is_bare(const UwShape *shape);
/* Whether `whole` has the first of the shapes of `part`. */
bool uw_view_is_part(const UwView *part, const UwView *whole);
/* The first of those with a kind, and a name unless that is NULL. */
const UwShape *uw_view_has(const UwView *view, UwShapeKind kind, const char *name);
/* The ambient type whose unseen members it inherits, or NULL. */
const UwShape *uw_view_ambient_base(const UwView *view);
/* Whether it is one of several objects, so that not all of its members are there at once. */
bool uw_view_is_choice(const UwView *view);
/* Whether each of the objects that it can be has a value of that name. */
bool uw_view_always_has(const UwView *view, const char *name);
/* Equal for views that differ only deep inside their type arguments, so walks over it end. */
guint64 uw_view_outline(const UwView *view);
