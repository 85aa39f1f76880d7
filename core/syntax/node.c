#include "core/syntax/node.h"

#include <string.h>

#define BLOCK_NODES 256

const UwNode *uw_node_first(const UwNode *node)
{
    return node != NULL ? node->first : NULL;
}

const UwNode *uw_node_get(const UwNode *map, const char *key)
{
    const UwNode *found = NULL;
    UW_NODE_EACH (child, map)
        if (child->key != NULL && strcmp(child->key, key) == 0)
            found = child;
    return found;
}

const UwNode *uw_node_follow(const UwNode *map, const char *const *keys)
{
    for (; *keys != NULL; keys++)
        map = uw_node_get(map, *keys);
    return map;
}

const char *uw_node_text(const UwNode *node)
{
    return uw_node_is(node, UW_NODE_STRING) || uw_node_is(node, UW_NODE_NUMBER) ? node->text : NULL;
}

const char *uw_node_get_text(const UwNode *map, const char *key)
{
    return uw_node_text(uw_node_get(map, key));
}

bool uw_node_is(const UwNode *node, UwNodeKind kind)
{
    return node != NULL && node->kind == kind;
}

bool uw_node_is_true(const UwNode *node)
{
    return uw_node_is(node, UW_NODE_BOOLEAN) && g_ascii_tolower(node->text[0]) == 't';
}

GHashTable *uw_node_index(const UwNode *map)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    UW_NODE_EACH (child, map)
        if (child->key != NULL)
            g_hash_table_insert(index, (void *)child->key, (void *)child);
    return index;
}

UwDocument *uw_document_new(void)
{
    UwDocument *document = g_new0(UwDocument, 1);
    document->strings = g_string_chunk_new(8 * UW_KIB);
    document->blocks = g_ptr_array_new_with_free_func(g_free);
    return document;
}

UwNode *uw_document_add(UwDocument *document, UwNode *parent, const char *key, UwNodeKind kind)
{
    if (document->free_nodes == 0) {
        g_ptr_array_add(document->blocks, g_new(UwNode, BLOCK_NODES));
        document->free_nodes = BLOCK_NODES;
    }
    UwNode *block = document->blocks->pdata[document->blocks->len - 1];
    UwNode *node = &block[BLOCK_NODES - document->free_nodes--];
    *node = (UwNode){.kind = kind, .key = key};
    if (parent == NULL) {
        document->root = node;
        return node;
    }
    *(parent->last != NULL ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    parent->count++;
    return node;
}

const char *uw_document_keep(UwDocument *document, const char *text, size_t length)
{
    return g_string_chunk_insert_len(document->strings, text, (gssize)length);
}

void uw_document_free(UwDocument *document)
{
    g_string_chunk_free(document->strings);
    g_ptr_array_unref(document->blocks);
    g_free(document);
}
