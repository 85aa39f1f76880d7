#include "ecosystems/maven/jvm/imports.h"

#include "ecosystems/maven/jvm/names.h"
#include "ecosystems/maven/jvm/reader.h"

#include <string.h>

static bool add_parts(UwImportItem *item, TSNode path, unsigned depth)
{
    if (uw_syntax_is(path, "identifier") || depth == UW_IMPORT_PARTS)
        return uw_import_add_part(item, path) && depth < UW_IMPORT_PARTS;
    UW_SYNTAX_EACH (part, path)
        if (!add_parts(item, part, depth + 1))
            return false;
    return item->count > 0;
}

static bool read_imports(const UwSyntax *syntax, TSNode node, GArray *items)
{
    const bool is_java = uw_syntax_is(node, "import_declaration");
    if (!is_java && !uw_syntax_is(node, "import"))
        return false;
    const bool is_all = uw_syntax_has(node, is_java ? "asterisk" : "*");
    UwImportItem item = {is_all ? UW_IMPORT_ALL : UW_IMPORT_NAME, node,
                         .entry = uw_syntax_span(node), .joiner = is_java ? NULL : " as "};
    if (!is_java)
        item.alias = uw_syntax_span(uw_syntax_find(node, "identifier"));
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    item.name_form = uw_import_form("import %s%%m.%%n%s",
                                    uw_syntax_has(node, "static") && !is_all ? "static " : "",
                                    bytes[item.entry.end - 1] == ';' ? ";" : "");
    if (!add_parts(&item, uw_syntax_child(node, 0), 0))
        return false;
    g_array_append_val(items, item);
    return true;
}

static char *home(const char *key, G_GNUC_UNUSED const char *package)
{
    const char *name = key + (g_str_has_prefix(key, UW_JVM_KOTLIN) ? strlen(UW_JVM_KOTLIN) : 0);
    const size_t length = uw_jvm_package_length(name);
    return name[length] == '\0' || strcmp(name + length, ".*") == 0 ? g_strndup(name, length)
                                                                    : NULL;
}

static char *whole_key(const char *key)
{
    return g_strdup(g_str_has_prefix(key, UW_JVM_KOTLIN) ? UW_JVM_KOTLIN "*" : "*");
}

static bool offers(const char *package, G_GNUC_UNUSED const char *name,
                   G_GNUC_UNUSED const char *owner)
{
    return strstr(package, ".internal") == NULL && strstr(package, ".shaded") == NULL;
}

const UwImportOps uw_jvm_imports = {
    .read = read_imports,
    .separator = ".",
    .root = "",
    .home = home,
    .whole_key = whole_key,
    .offers = offers,
};
