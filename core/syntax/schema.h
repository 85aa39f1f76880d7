/* Reading a settings file by a table of its keys, so that a wrong key or value is named. */
#pragma once

#include "core/syntax/node.h"

typedef enum {
    UW_FIELD_BOOLEAN, /* bool */
    UW_FIELD_COUNT,   /* int, not negative */
    UW_FIELD_STRING,  /* char *, owned */
    UW_FIELD_STRINGS, /* an existing GPtrArray that owns its strings */
    UW_FIELD_SECTION, /* a map of `fields`, read into the same record */
    UW_FIELD_NODE,    /* const UwNode *, for the caller to read */
} UwFieldKind;

/* A table ends with {0}. */
typedef struct UwField UwField;
struct UwField {
    const char *key;
    UwFieldKind kind;
    size_t offset;
    const UwField *fields;
};

/* Reads a map, or a null, into `record`. Messages start with the line in `text`. */
bool uw_schema_read(GBytes *text, const UwNode *map, const UwField *fields, void *record,
                    GError **error);
/* Fails with "line N: `KEY` must be WANTED". */
bool uw_schema_refuse(GBytes *text, const UwNode *node, const char *wanted, GError **error);
/* Adds copies of a list of strings, or of a single string. */
bool uw_schema_read_strings(GBytes *text, const UwNode *list, GPtrArray *strings, GError **error);
