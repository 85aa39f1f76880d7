/* Reads XML, with libxml2, in the encoding that it declares. Nothing outside the text is opened,
 * and a document that declares an entity is refused; HTML's named characters are known. A message
 * starts with the line.
 *
 * An element is a node whose key is its name without a prefix. One with elements inside is a map.
 * Any other is a string: its text without the blanks around it, with the span of that text in the
 * bytes as stored, or an empty span where a comment or a CDATA section cuts it in two. Attributes
 * are further children, with keys such as "@name" and no span. */
#pragma once

#include "core/syntax/node.h"

UwDocument *uw_xml_read(GBytes *text, GError **error);

/* Runs the next statement for each child called `name`. `parent` may be NULL. */
#define UW_XML_EACH(child, parent, name)                                              \
    for (const UwNode *(child) = uw_xml_seek(uw_node_first(parent), (name)); (child); \
         (child) = uw_xml_seek((child)->next, (name)))

/* `node` or the first of its later siblings that is called `name`; NULL if none is. */
const UwNode *uw_xml_seek(const UwNode *node, const char *name);
/* The text of the child called `name`; NULL if that is absent or empty. */
const char *uw_xml_get_text(const UwNode *parent, const char *name);
