/* What a class file declares, by chapter 4 of the JVM specification. */
#pragma once

#include "core/base/macros.h"

enum {
    UW_ACC_PUBLIC = 0x1,
    UW_ACC_PRIVATE = 0x2,
    UW_ACC_PROTECTED = 0x4,
    UW_ACC_STATIC = 0x8,
    UW_ACC_FINAL = 0x10,
    UW_ACC_BRIDGE = 0x40,
    UW_ACC_VARARGS = 0x80,
    UW_ACC_INTERFACE = 0x200,
    UW_ACC_ABSTRACT = 0x400,
    UW_ACC_SYNTHETIC = 0x1000,
    UW_ACC_ANNOTATION = 0x2000,
    UW_ACC_ENUM = 0x4000,
};

/* A class, a field or a method. Its strings belong to the chunk that it was parsed into. */
typedef struct {
    unsigned access, line;
    const char *name, *descriptor;
    const char *signature;   /* with generics; may be NULL */
    const char *deprecation; /* the annotation as source code would have it; may be NULL */
    GPtrArray *exceptions;   /* binary names; may be NULL */
    bool is_banned;          /* deprecated at a level that Kotlin refuses to compile */
    bool has_default;        /* an annotation's element */
} UwDeclared;

typedef struct {
    UwDeclared self;
    const char *source; /* the file's name; may be NULL */
    GPtrArray *parents; /* binary names, the superclass first */
    GPtrArray *nested;  /* binary names */
    GPtrArray *members; /* UwDeclared; a method's descriptor starts with a parenthesis */
    bool is_inner;      /* its constructors take the outer object first */
    bool is_sealed;
    unsigned kotlin_kind; /* `k`, `d1` and `d2` of kotlin.Metadata; 0 for another language */
    GByteArray *kotlin_data;
    GPtrArray *kotlin_strings;
} UwClassFile;

/* NULL if the file is damaged. */
UwClassFile *uw_class_file_parse(GBytes *bytes, GStringChunk *strings);
void uw_class_file_free(UwClassFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwClassFile, uw_class_file_free)
