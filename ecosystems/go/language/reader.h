/* Writes a module's surface. Shared by packages.c (files and names), types.c, values.c and
 * guarantees.c.
 *
 * A module's key is its folder. A type's shape is named as Go spells it, without its package.
 * Members that linux/amd64 lacks are optional. */
#pragma once

#include "core/language.h"
#include "ecosystems/go/language/outline.h"
#include "ecosystems/go/language/syntax.h"
#include "ecosystems/go/modfile.h"

GHashTable *uw_go_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error);
bool uw_go_is_surface_file(const char *path);
bool uw_go_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error);

typedef struct {
    UwShapeId shape;
    const char *name; /* lives as long as the reader */
} UwGoType;

typedef struct {
    const char *name; /* NULL if no file could be read */
    const char *fault;
    GPtrArray *files;         /* UwGoFile */
    GHashTable *declarations; /* a name to its UwGoDeclaration */
    GHashTable *methods;      /* a type's name to a list of UwGoDeclaration */
} UwGoPackage;

typedef struct {
    UwGoPackage *package;
    const char *path;
    UwGoOutline *outline;
    bool is_usual;
    GArray *imports; /* TSNode */
} UwGoFile;

typedef struct {
    const UwGoFile *file;
    const char *name;
    TSNode node;    /* a function, a method, or the spec that has its type and value */
    unsigned index; /* among the names of that spec */
    const UwGoMark *mark;
    GSList *variants; /* UwGoDeclaration: the same name, for other platforms */
    bool is_started;
    UwGoType type; /* that it declares, or has */
} UwGoDeclaration;

typedef struct {
    UwDraft *draft;
    const UwSurfaceRequest *request;
    UwGoModFile *module;
    GHashTable *folders;  /* a folder to the sorted paths of its Go files */
    GHashTable *packages; /* a folder to its UwGoPackage */
    GHashTable *spelled;  /* shapes that are made once, by name or by what they point to */
    GPtrArray *unfilled;  /* UwGoDeclaration: types that have a shape, but no members yet */
    GStringChunk *strings;
} UwGoReader;

/* Where a node stands. Passed down by value. */
typedef struct {
    UwGoReader *reader;
    const UwGoFile *file;
    GHashTable *variables; /* each type parameter to its shape; may be NULL */
    bool is_adopted;       /* what is named here becomes the module's own API, as by an alias */
    unsigned depth;
    const GSList *variants; /* of the struct that is being filled in */
} UwGoPlace;

/* What a name refers to: a declaration of the module's, or else something of the package `path`,
 * which is NULL for a predeclared name. */
typedef struct {
    UwGoDeclaration *declaration;
    const char *path, *name;
} UwGoReference;

/* packages.c */
const char *uw_go_keep(UwGoReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "" for the null node. */
const char *uw_go_word(UwGoPlace at, TSNode node);
bool uw_go_is_exported(const char *name);
bool uw_go_declares_type(const UwGoDeclaration *declaration);
/* `qualifier` may be the null node. */
UwGoReference uw_go_refer(UwGoPlace at, TSNode qualifier, TSNode name);
/* The shape of what is not the module's. */
UwShapeId uw_go_outside(UwGoPlace at, UwGoReference reference, UwMemberRole role);
/* Adds a member with its mark, which may be NULL. */
void uw_go_add(UwGoPlace at, UwShapeId owner, UwDraftMember member, const UwGoMark *mark);

/* types.c */
UwGoType uw_go_read_type(UwGoPlace at, TSNode node);
UwGoType uw_go_declared_type(UwGoPlace at, UwGoDeclaration *declaration);
UwGoType uw_go_pointer(UwGoPlace at, UwGoType target);
/* Of anything with parameters and a result. */
UwGoType uw_go_read_function(UwGoPlace at, TSNode node);
void uw_go_fill_type(UwGoReader *reader, const UwGoDeclaration *declaration);

/* guarantees.c */
void uw_go_promise_type(UwGoPlace at, const UwGoDeclaration *type);
void uw_go_promise_method(UwGoPlace at, UwShapeId type, const UwGoDeclaration *method);
void uw_go_promise_constant(UwGoPlace at, UwShapeId package, const UwGoDeclaration *value);
/* Its type parameters, and the other types that it has on other platforms. Both may give NULL. */
const char *uw_go_spell_declaration(UwGoPlace at, const UwGoDeclaration *declaration);
const char *uw_go_spell_field(UwGoPlace at, TSNode field, const char *name);

/* values.c */
/* What a declared name is in an expression, where a type is its own conversion. */
UwGoType uw_go_declared_value(UwGoPlace at, UwGoDeclaration *declaration);
