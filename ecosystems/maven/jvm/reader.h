/* Turns classes into shapes. Java and Kotlin see one class differently, so each has a reader of its
 * own. Shared by reader.c (classes and packages), signatures.c, metadata.c and runtime.c. */
#pragma once

#include "core/language.h"
#include "ecosystems/maven/jvm/classfile.h"
#include "ecosystems/maven/jvm/jars.h"

#define UW_JVM_KOTLIN "kotlin:" /* starts the key of a module as Kotlin sees it */
#define UW_JVM_TYPE_DEPTH 32

/* One declaration of a name. */
typedef struct {
    UwDraftMember member; /* a value; or a signature, in UW_ROLE_CALL or UW_ROLE_NEW */
    const char *key;      /* the erased parameters, by which it overrides */
    bool is_static;
    bool is_hidden;  /* it only overrides */
    bool is_implied; /* it gives way to anything else of its name */
} UwJvmItem;

typedef struct {
    const char *name;
    UwClassFile *file; /* NULL if it is damaged */
    const char *source;
    UwShapeId object;   /* what its name stands for */
    UwShapeId statics;  /* the part of that which subclasses inherit */
    UwShapeId instance; /* has the static members too */
    GHashTable *items;  /* each name to a list of UwJvmItem; "" has the constructors */
    GPtrArray *names;   /* those, in order */
    const char *companion;
    bool is_public, is_singleton, is_read;
} UwJvmClass;

typedef struct {
    UwDraft *draft;
    const UwJars *jars;
    bool for_kotlin;
    GHashTable *classes; /* each binary name to its UwJvmClass */
    GPtrArray *pending;  /* UwJvmClass: those whose shapes are to be filled in */
    GHashTable *types;   /* the descriptors that have been read, to their shapes */
    GStringChunk *strings;
} UwJvmReader;

/* A type, and how messages and comparisons spell it. The name belongs to the reader. */
typedef struct {
    UwShapeId shape;
    const char *name;
} UwJvmType;

/* The language's `read_names` and `read_surface`. A key is a package, which is empty if there is
 * none; or else "a.b.*" or "a.b.C", which are absent unless they exist. */
void uw_jvm_read_names(GHashTable *files, GPtrArray *names);
bool uw_jvm_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error);

/* NULL if the class path has no such class. */
UwJvmClass *uw_jvm_class(UwJvmReader *reader, const char *name);
/* Takes ownership of `text`. The result lives as long as the reader. */
const char *uw_jvm_keep(UwJvmReader *reader, char *text);
void uw_jvm_add_item(UwJvmClass *class, UwJvmItem item);
/* An item with the flags and the deprecation of `declared`, which may be NULL. */
UwJvmItem uw_jvm_item(const UwJvmClass *class, const UwDeclared *declared, UwMemberRole role,
                      const char *name, UwShapeId shape);

/* Each reads a class's bases, type variables and items: from its signatures, or from what the
 * Kotlin compiler wrote. The second returns false if that is damaged. */
void uw_jvm_read_signatures(UwJvmReader *reader, UwJvmClass *class);
bool uw_jvm_read_metadata(UwJvmReader *reader, UwJvmClass *class);

/* The class with a binary name, or the primitive type with a descriptor. `arguments` may be NULL.
 */
UwJvmType uw_jvm_type(UwJvmReader *reader, const char *name, const GArray *arguments);
UwJvmType uw_jvm_array(UwJvmReader *reader, UwJvmType element);
/* Kotlin's function type: the arguments are the parameters and then the result. */
UwJvmType uw_jvm_function(UwJvmReader *reader, const GArray *arguments, bool has_receiver);
/* A new type variable, whose bounds are to be added to `bounds` as bases. */
UwShapeId uw_jvm_variable(UwJvmReader *reader, UwShapeId *bounds);
/* The language's `ambient_members`. */
const char *const *uw_jvm_runtime_members(const char *type);
/* Adds the simple names of a class of the runtime's and of the exceptions that it extends. */
void uw_jvm_runtime_lineage(const char *name, GPtrArray *names);
