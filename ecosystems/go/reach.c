#include "ecosystems/go/reach.h"

#include "core/lexicon.h"

#include <string.h>

#define MOST_USES 50

static UwRoleRule roles[] = {
    {"(^|/)(vendor/|go\\.(sum|work|work\\.sum)$)|^\\.github/|^_examples?/", UW_ROLE_EXEMPT},
    {"(^|/)testdata/|\\.golden$", UW_ROLE_EXPECTATION},
    {"(^|/)((GNUm|M|m)akefile|\\.golangci\\.\\w+)$", UW_ROLE_SETTINGS},
    {"_test\\.go$", UW_ROLE_TEST},
    {"^(docs?|examples?|samples?)/", UW_ROLE_EXEMPT},
    {"\\.(go|s|c|cc|cpp|h|sh)$", UW_ROLE_SOURCE},
    {0},
};

UwRole uw_go_role(const char *path)
{
    return uw_role_by_rules(roles, path);
}

static bool is_erased(TSNode node, G_GNUC_UNUSED TSNode parent)
{
    return uw_syntax_is(node, "comment") || uw_syntax_is(node, "\n");
}

static bool is_import(G_GNUC_UNUSED const UwSyntax *syntax, TSNode node)
{
    return uw_syntax_is(node, "import_declaration");
}

static const UwLexicon lexicon = {
    .literals =
        UW_STRV("interpreted_string_literal", "raw_string_literal", "rune_literal", "int_literal",
                "float_literal", "imaginary_literal", "true", "false", "nil", "!", "==", "!="),
    .assertion = "^(Error|Fatal|Fail|Skip)(f|Now)?$|^(No|Not)?(Error|Nil|Empty|Contains|Zero)\\w*$|"
                 "^(True|False|Len|Panics|Diff|To|ToNot|NotTo|Should)$|Equal",
    .markers = UW_STRV("else", "import"),
    .is_erased = is_erased,
    .is_import = is_import,
};

GArray *uw_go_tokens(const char *path, GBytes *text, GError **error)
{
    if (!g_str_has_suffix(path, ".go"))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL, "it is not Go");
    return uw_lexicon_read(tree_sitter_go(), &lexicon, text, error);
}

/* `opener` is the brace or the colon that some statements follow. */
static void mark_entry(UwTracing *tracing, TSNode opener)
{
    const size_t end = uw_syntax_span(opener).end;
    if (!ts_node_is_null(opener))
        uw_tracing_mark(tracing, (UwSpan){end, end}, "", ";", "");
}

static void mark_body(UwTracing *tracing, TSNode node, const char *field)
{
    mark_entry(tracing, uw_syntax_find(uw_syntax_field(node, field), "{"));
}

static void mark_initialisation(UwTracing *tracing, const UwSyntax *syntax)
{
    const size_t end = g_bytes_get_size(syntax->text);
    uw_tracing_mark(tracing, (UwSpan){end, end}, "\nfunc init() { ", " }\n", "");
}

static bool is_field(TSNode node, TSNode parent, const char *field)
{
    return ts_node_eq(node, uw_syntax_field(parent, field));
}

/* Whether `parent` decides if `node` runs. If so, marks what shows that it did. */
static bool mark_within(UwTracing *tracing, const UwSyntax *syntax, TSNode node, TSNode parent)
{
    const char *type = uw_syntax_type(parent);
    const bool is_lazy = uw_syntax_has(parent, "&&") || uw_syntax_has(parent, "||");
    if (g_str_equal(type, "statement_list"))
        uw_tracing_mark(tracing, uw_syntax_span(node), "", ";", "");
    else if (is_lazy && is_field(node, parent, "right"))
        uw_tracing_mark(tracing, uw_syntax_span(node), "(", " && ", ")");
    else if (g_str_equal(type, "if_statement") && is_field(node, parent, "alternative"))
        mark_body(tracing, node, "consequence");
    else if (g_str_has_suffix(type, "_case"))
        mark_entry(tracing, uw_syntax_find(parent, ":"));
    else if (g_str_equal(type, "for_clause") && is_field(node, parent, "update"))
        mark_body(tracing, ts_node_parent(parent), "body");
    else if (g_str_equal(type, "function_declaration") || g_str_equal(type, "method_declaration"))
        mark_body(tracing, parent, "body");
    else if (!g_str_equal(type, "source_file"))
        return false;
    else if (uw_syntax_is(node, "var_declaration") || uw_syntax_is(node, "package_clause"))
        mark_initialisation(tracing, syntax);
    return true;
}

static void mark_around(UwTracing *tracing, const UwSyntax *syntax, TSNode node)
{
    for (TSNode parent; !ts_node_is_null(parent = ts_node_parent(node)); node = parent)
        if (mark_within(tracing, syntax, node, parent))
            return;
}

/* What the file most likely calls an import. A wrong guess finds no use. The caller owns it. */
static char *local_name(const UwSyntax *syntax, TSNode import)
{
    if (!ts_node_is_null(uw_syntax_field(import, "name")))
        return uw_syntax_text(syntax, uw_syntax_field(import, "name"));
    g_autofree char *path = uw_syntax_text(syntax, uw_syntax_field(import, "path"));
    g_auto(GStrv) parts =
        g_regex_split_simple("(\\w+)(?:[./]v\\d+|[.-]go)?[\"`]$", path ?: "", G_REGEX_RAW, 0);
    return g_strdup(g_strv_length(parts) > 1 ? parts[1] : "");
}

static void mark_uses(UwTracing *tracing, const UwSyntax *syntax, TSNode import)
{
    g_autofree char *name = local_name(syntax, import);
    if (g_str_equal(name, "_")) {
        mark_initialisation(tracing, syntax);
        return;
    }
    g_autofree char *use = g_strconcat(name, ".", NULL);
    UwSpan rest = {uw_syntax_span(import).end, g_bytes_get_size(syntax->text)};
    for (int count = 0; *name != '\0' && count < MOST_USES; count++) {
        const UwSpan found = uw_text_find(syntax->text, rest, use);
        if (found.end == 0)
            return;
        TSNode node = ts_node_descendant_for_byte_range(syntax->root, found.start, found.end - 1);
        if (uw_syntax_is(node, "identifier") || uw_syntax_is(node, "package_identifier"))
            if (uw_syntax_equals(syntax, node, name))
                mark_around(tracing, syntax, node);
        rest.start = found.end;
    }
}

static void locate(UwTracing *tracing, const UwSyntax *syntax, TSNode token)
{
    TSNode import = token;
    for (int up = 0; up < 2 && !ts_node_is_null(import) && !uw_syntax_is(import, "import_spec");
         up++)
        import = ts_node_parent(import);
    if (uw_syntax_is(import, "import_spec"))
        mark_uses(tracing, syntax, import);
    else
        mark_around(tracing, syntax, token);
}

static char *mark(unsigned file, unsigned number)
{
    return g_strdup_printf("upwright%u(%u, \"" UW_TRACER_MARKS "/%u\")", file, number, number);
}

static void finish(UwTracing *tracing, const UwSyntax *syntax, unsigned file, unsigned marks)
{
    uw_tracing_insert(tracing, uw_syntax_span(uw_syntax_find(syntax->root, "package_clause")).end,
                      "; import (upwrightAtomic \"sync/atomic\"; upwrightSystem \"syscall\")");
    g_autofree char *function =
        g_strdup_printf("\nvar upwrightRan%u [%u]int32\n"
                        "func upwright%u(mark int, path string) bool {\n"
                        "    if upwrightAtomic.SwapInt32(&upwrightRan%u[mark], 1) == 0 {\n"
                        "        upwrightSystem.Mkdir(path, 0700)\n"
                        "    }\n"
                        "    return true\n"
                        "}\n",
                        file, marks, file, file);
    uw_tracing_insert(tracing, g_bytes_get_size(syntax->text), function);
}

const UwTracer uw_go_tracer = {".go", tree_sitter_go, locate, mark, finish};
