#include "ecosystems/maven/jvm/javadoc.h"

#include "core/syntax/comment.h"

#include <string.h>

/* An enum's methods stand one level below its constants. */
static GArray *list_declarations(TSNode body)
{
    GArray *all = uw_syntax_children(body);
    g_autoptr(GArray) more = uw_syntax_children(uw_syntax_find(body, "enum_body_declarations"));
    return g_array_append_vals(all, more->data, more->len);
}

static TSNode find_class(const UwSyntax *syntax, const char *name)
{
    const char *slash = strrchr(name, '/');
    g_auto(GStrv) nesting = g_strsplit(slash != NULL ? slash + 1 : name, "$", 0);
    TSNode class = {0}, body = syntax->root;
    for (char **each = nesting; *each != NULL; each++, body = uw_syntax_field(class, "body")) {
        g_autoptr(GArray) all = list_declarations(body);
        class = (TSNode){0};
        for (unsigned i = 0; i < all->len; i++) {
            TSNode node = g_array_index(all, TSNode, i);
            if (!g_str_has_suffix(uw_syntax_type(node), "constructor_declaration") &&
                !uw_syntax_is(node, "method_declaration") &&
                uw_syntax_equals(syntax, uw_syntax_field(node, "name"), *each))
                class = node;
        }
    }
    return class;
}

/* Whether a parameter's text has the simple name of the type at `*descriptor`, and moves past that
 * type. */
static bool spells_type(const UwSyntax *syntax, TSNode parameter, const char **descriptor)
{
    static const char codes[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    const char *start = *descriptor + strspn(*descriptor, "[");
    const char *code = *start != '\0' ? strchr(codes, *start) : NULL;
    const char *end = code != NULL ? start : start + strcspn(start, ";"), *word = end;
    *descriptor = end + (*end != '\0');
    while (word > start + 1 && strchr("/$", word[-1]) == NULL)
        word--;
    g_autofree char *name =
        code != NULL ? g_strdup(primitives[code - codes]) : g_strndup(word, end - word);
    return *name != '\0' && uw_text_find(syntax->text, uw_syntax_span(parameter), name).end > 0;
}

/* 0 if the node is not the member's. Among overloads, more for each type that it spells alike. */
static unsigned likeness(const UwSyntax *syntax, TSNode node, const UwDeclared *member)
{
    if (*member->descriptor != '(') {
        TSNode named =
            uw_syntax_is(node, "enum_constant") ? node : uw_syntax_field(node, "declarator");
        return uw_syntax_equals(syntax, uw_syntax_field(named, "name"), member->name);
    }
    if (!uw_syntax_is(node, "method_declaration") ||
        !uw_syntax_equals(syntax, uw_syntax_field(node, "name"), member->name))
        return 0;
    const char *descriptor = member->descriptor + 1;
    unsigned alike = 1;
    UW_SYNTAX_EACH (parameter, uw_syntax_field(node, "parameters")) {
        if (*descriptor == ')')
            return 0;
        alike += spells_type(syntax, parameter, &descriptor);
    }
    return *descriptor == ')' ? alike : 0;
}

/* The null node if none or several fit best. */
static TSNode find_member(const UwSyntax *syntax, const GArray *all, const UwDeclared *member)
{
    TSNode found = {0};
    unsigned best = 0;
    for (unsigned i = 0; i < all->len; i++) {
        unsigned own = likeness(syntax, g_array_index(all, TSNode, i), member);
        if (own > 0 && own >= best)
            found = own > best ? g_array_index(all, TSNode, i) : (TSNode){0};
        best = MAX(best, own);
    }
    return found;
}

static void quote(const UwSyntax *syntax, TSNode node, UwDeclared *declared, GStringChunk *strings)
{
    g_autofree char *tag = declared->deprecation == NULL || ts_node_is_null(node)
                               ? NULL
                               : uw_comment_deprecation(syntax, node, &declared->line);
    if (tag != NULL)
        declared->deprecation = g_string_chunk_insert(strings, tag);
}

void uw_javadoc_read(const UwJars *jars, const char *name, const char *path, UwClassFile *file,
                     GStringChunk *strings)
{
    bool has_mark = file->self.deprecation != NULL;
    UW_EACH (const UwDeclared, member, file->members)
        has_mark |= member->deprecation != NULL;
    g_autoptr(GBytes) text = has_mark ? uw_jars_read_source(jars, path) : NULL;
    g_autoptr(UwSyntax) syntax =
        text != NULL ? uw_syntax_parse(tree_sitter_java(), text, NULL) : NULL;
    if (syntax == NULL)
        return;
    TSNode class = find_class(syntax, name);
    quote(syntax, class, &file->self, strings);
    g_autoptr(GArray) all = list_declarations(uw_syntax_field(class, "body"));
    UW_EACH (UwDeclared, member, file->members)
        if (member->deprecation != NULL)
            quote(syntax, find_member(syntax, all, member), member, strings);
}
