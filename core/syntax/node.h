/* One tree of values, with byte spans, for JSON, YAML and TOML. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

#define UW_NESTING_LIMIT 200

typedef enum {
    UW_NODE_NULL,
    UW_NODE_BOOLEAN,
    UW_NODE_NUMBER,
    UW_NODE_STRING,
    UW_NODE_LIST,
    UW_NODE_MAP,
} UwNodeKind;

typedef struct UwNode UwNode;
struct UwNode {
    UwNodeKind kind;
    unsigned count;   /* of children */
    const char *key;  /* in the parent map; NULL in a list */
    const char *text; /* a scalar: a string decoded, a number or boolean as written; else NULL */
    UwSpan span;      /* a string's is what stands between its quotes */
    UwNode *first, *last, *next;
};

/* Owns its nodes and their strings. */
typedef struct {
    UwNode *root;
    GStringChunk *strings;
    GPtrArray *blocks;
    unsigned free_nodes;
} UwDocument;

/* The accessors take NULL, and a node of the wrong kind, for "absent". */
#define UW_NODE_EACH(child, parent) \
    for (const UwNode *(child) = uw_node_first(parent); (child) != NULL; (child) = (child)->next)

const UwNode *uw_node_first(const UwNode *node);
/* The last value under `key`. Linear: loop over a large map, or index it. */
const UwNode *uw_node_get(const UwNode *map, const char *key);
/* uw_node_get for each key in turn. */
#define uw_node_at(map, ...) uw_node_follow((map), UW_STRV(__VA_ARGS__))
const UwNode *uw_node_follow(const UwNode *map, const char *const *keys);
/* The text of a string or a number (YAML's `1.10` stays "1.10"). */
const char *uw_node_text(const UwNode *node);
const char *uw_node_get_text(const UwNode *map, const char *key);
bool uw_node_is(const UwNode *node, UwNodeKind kind);
bool uw_node_is_true(const UwNode *node);
/* Key to UwNode, both borrowed. The caller owns the table. */
GHashTable *uw_node_index(const UwNode *map);

/* For the readers. */
UwDocument *uw_document_new(void);
/* Appends to `parent`, or makes the root for NULL. `key` must live as long as the document. */
UwNode *uw_document_add(UwDocument *document, UwNode *parent, const char *key, UwNodeKind kind);
const char *uw_document_keep(UwDocument *document, const char *text, size_t length);
void uw_document_free(UwDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwDocument, uw_document_free)
