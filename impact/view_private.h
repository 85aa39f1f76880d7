/* What view.c (working shapes out), view_store.c and view_questions.c share. */
#pragma once

#include "impact/view.h"

/* A list that sets type variables, or that holds the filters over an object. */
typedef struct Binding Binding;
struct Binding {
    const UwShape *key; /* the variable, or the filter */
    const UwShape *shape;
    const Binding *scope; /* in which `shape` is read */
    const UwView *self;   /* in place of the others: what UW_SHAPE_SELF is */
    const Binding *next;
};

/* Compared as bytes, so it has no padding. */
typedef struct {
    const UwShape *shape;
    const Binding *scope, *filters;
    guint32 bases; /* how many of the parts after it it inherits from */
    guint16 is_inherited, is_alternative;
} Part;

struct UwView {
    UwViewer *viewer;
    const Part *parts;
    unsigned count;
};

/* A shape about to be worked out. */
typedef struct {
    Part part;
    const UwShape *applied; /* the APPLY whose arguments are still to be given out */
    const Binding *applied_scope;
} Task;

typedef struct {
    const UwMember *member;
    const Binding *scope;
    const UwMember *deprecation;
    const char *owner;
    bool optional;
    const char *needs;
} Hit;

/* What a view has in a role, or with another view in place of the name what both make together. */
typedef struct {
    const UwView *view;
    const void *name; /* interned */
    UwMemberRole role;
    UwFound found;
} Answer;

struct UwViewer {
    UwLinkFunc link;
    void *data;
    GHashTable *bindings, *views; /* sets of Binding and of UwView */
    GHashTable *known;            /* a Binding with only a shape and a scope to its UwView */
    GHashTable *answers;          /* a set of Answer */
    GStringChunk *names;
    unsigned depth, steps;
};

static inline guint64 mix(guint64 hash, const void *pointer)
{
    hash = (hash ^ GPOINTER_TO_SIZE(pointer)) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

/* The scope, unless the shape comes to the same in any. That keeps equal views equal. */
const Binding *uw_view_scope(const UwShape *shape, const Binding *scope);
const Binding *uw_viewer_bind(UwViewer *viewer, Binding binding);
const UwView *uw_view_keep(UwViewer *viewer, const GArray *parts);
const UwView *uw_view_in(UwViewer *viewer, const UwShape *shape, const Binding *scope);
void uw_view_collect(const UwView *view, UwMemberRole role, const char *name, GArray *hits);
