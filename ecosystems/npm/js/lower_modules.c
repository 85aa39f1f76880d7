/* Imports and exports, of ES modules, of CommonJS and of TypeScript. */
#include "ecosystems/npm/js/lower.h"

#include <string.h>

static UwTerm *import_of(UwJsCode at, TSNode source, const char *mode)
{
    g_autofree char *specifier = uw_js_string(at.syntax, source);
    return uw_js_term(at, source, (UwTerm){UW_TERM_IMPORT, .name = specifier, .detail = mode});
}

/* An import names a value, a type or both. Returns the value's member; its twin is the type's. */
static UwTerm *import_member(UwJsCode at, UwTerm *module, TSNode key, const char *joiner)
{
    UwTerm *value = uw_js_member(at, module, UW_ROLE_VALUE, key);
    value->flags |= UW_TERM_IMPORTS;
    value->detail = joiner;
    value->twin = uw_graph_add(at.graph, *value);
    value->twin->role = value->role == UW_ROLE_VALUE ? UW_ROLE_TYPE : value->role;
    value->twin->twin = value;
    return value;
}

static void bind_import(UwJsCode at, UwTerm *member, TSNode local)
{
    member->variable = uw_js_declare(at, at.scope, UW_ROLE_VALUE, local, member);
    member->twin->variable = uw_js_declare(at, at.scope, UW_ROLE_TYPE, local, member->twin);
}

static const char *mode_of(TSNode statement)
{
    bool all_types = true, any = false;
    TSNode clause = uw_syntax_child(statement, 0);
    TSNode list = uw_syntax_is(clause, "export_clause") ? clause : uw_syntax_child(clause, 0);
    UW_SYNTAX_EACH (item, list) {
        all_types &= uw_syntax_has(item, "type");
        any = true;
    }
    return uw_syntax_has(statement, "type") || (any && all_types) ? "type" : "static";
}

UwTerm *uw_js_lower_import(UwJsCode at, TSNode node)
{
    TSNode clause = uw_syntax_child(node, 0);
    if (uw_syntax_is(clause, "import_require_clause")) {
        UwTerm *module = import_of(at, uw_syntax_field(clause, "source"), "require");
        uw_js_declare(at, at.scope, UW_ROLE_VALUE, uw_syntax_child(clause, 0), module);
        UwTerm *instance = uw_js_member(at, module, UW_ROLE_INSTANCE, (TSNode){0});
        uw_js_declare(at, at.scope, UW_ROLE_TYPE, uw_syntax_child(clause, 0), instance);
        return NULL;
    }
    UwTerm *module = import_of(at, uw_syntax_field(node, "source"), mode_of(node));
    UW_SYNTAX_EACH (part, clause) {
        if (uw_syntax_is(part, "identifier")) {
            UwTerm *member = import_member(at, module, part, NULL);
            member->name = member->twin->name = "default";
            bind_import(at, member, part);
        } else if (uw_syntax_is(part, "namespace_import")) {
            uw_js_declare(at, at.scope, UW_ROLE_VALUE, uw_syntax_child(part, 0), module);
        }
        UW_SYNTAX_EACH (item, uw_syntax_is(part, "named_imports") ? part : (TSNode){0}) {
            TSNode name = uw_syntax_field(item, "name"), alias = uw_syntax_field(item, "alias");
            bool is_plain = ts_node_is_null(alias);
            bind_import(at, import_member(at, module, name, is_plain ? " as " : NULL),
                        is_plain ? name : alias);
        }
    }
    return NULL;
}

/* `import A = B.C`. */
UwTerm *uw_js_lower_import_alias(UwJsCode at, TSNode node)
{
    TSNode target = uw_syntax_child(node, 1), local = uw_syntax_child(node, 0);
    if (uw_syntax_is(target, "nested_identifier"))
        bind_import(at,
                    import_member(at, uw_js_lower(at, uw_syntax_child(target, 0)),
                                  uw_syntax_child(target, 1), NULL),
                    local);
    else
        uw_js_declare(at, at.scope, UW_ROLE_VALUE, local, uw_js_lower(at, target));
    return NULL;
}

static void export_item(UwJsCode at, TSNode item, UwTerm *module)
{
    TSNode name = uw_syntax_field(item, "name"), alias = uw_syntax_field(item, "alias");
    bool is_plain = ts_node_is_null(alias);
    g_autofree char *text = uw_js_key(at.syntax, name);
    UwTerm *member =
        module != NULL ? import_member(at, module, name, is_plain ? " as " : NULL) : NULL;
    for (UwMemberRole role = UW_ROLE_VALUE; text != NULL && role <= UW_ROLE_TYPE; role++) {
        UwTerm *field = uw_js_field(at, at.graph->exports, role, is_plain ? name : alias);
        UwTerm *value =
            member == NULL
                ? uw_js_term(at, name,
                             (UwTerm){UW_TERM_NAME, role, UW_TERM_PINNED | UW_TERM_IMPORTS, text,
                                      .of = at.scope})
            : role == UW_ROLE_VALUE ? member
                                    : member->twin;
        if (field != NULL)
            uw_term_flow(value, field);
    }
}

static void export_default(UwJsCode at, UwMemberRole role, UwTerm *value)
{
    UwTerm *field = uw_term_field(at.graph->exports, role, "default");
    field->flags |= UW_TERM_DECLARED;
    uw_term_flow(value, field);
}

void uw_js_assign_exports(UwJsCode at, UwTerm *value)
{
    export_default(at, UW_ROLE_VALUE, value);
    uw_term_flow(value, uw_term_field(at.graph->exports, UW_ROLE_BASE, NULL));
}

UwTerm *uw_js_lower_export(UwJsCode at, TSNode node)
{
    TSNode declaration = uw_syntax_field(node, "declaration"),
           source = uw_syntax_field(node, "source");
    UwTerm *module = ts_node_is_null(source) ? NULL : import_of(at, source, mode_of(node));
    UW_SYNTAX_EACH (part, node)
        if (uw_syntax_is(part, "decorator"))
            uw_js_lower(at, part);
    if (uw_js_exports_default(at.syntax, node)) {
        UwTerm *value = ts_node_is_null(declaration) ? uw_js_lower_field(at, node, "value")
                                                     : uw_js_lower(at, declaration);
        UwTerm *instance = value != NULL ? uw_term_find(value, UW_ROLE_INSTANCE, NULL) : NULL;
        export_default(at, UW_ROLE_VALUE, value);
        export_default(at, UW_ROLE_TYPE, instance != NULL ? instance : value);
    } else if (!ts_node_is_null(declaration)) {
        at.exports = at.graph->exports;
        uw_js_lower(at, declaration);
    } else if (uw_syntax_has(node, "=")) {
        uw_js_assign_exports(at, uw_js_lower(at, uw_syntax_child(node, 0)));
    } else if (uw_syntax_has(node, "export_clause")) {
        UW_SYNTAX_EACH (item, uw_syntax_find(node, "export_clause"))
            export_item(at, item, module);
    } else if (module != NULL) {
        TSNode name = uw_syntax_child(uw_syntax_find(node, "namespace_export"), 0);
        UwTerm *field = uw_js_field(at, at.graph->exports, UW_ROLE_VALUE, name);
        uw_term_flow(module,
                     field != NULL ? field : uw_term_field(at.graph->exports, UW_ROLE_BASE, NULL));
    }
    return NULL;
}

static void load_unseen(UwJsCode at, TSNode source)
{
    UwTerm *module = import_of(at, source, "type");
    module->flags |= UW_TERM_GUESSED;
    uw_graph_escape(module);
}

UwTerm *uw_js_lower_load(UwJsCode at, TSNode call)
{
    TSNode callee = uw_syntax_field(call, "function");
    TSNode source = uw_syntax_child(uw_syntax_field(call, "arguments"), 0);
    bool imports = uw_syntax_is(callee, "import");
    if (imports || uw_syntax_equals(at.syntax, callee, "require")) {
        if (!uw_syntax_is(source, "string"))
            uw_js_lower(at, source);
        UwTerm *module =
            import_of(at, ts_node_is_null(source) ? call : source, imports ? "import" : "require");
        if (!imports)
            module->of = uw_js_lower(at, callee);
        return module;
    }
    /* Mocks, and `require` under another name, load a module unseen. */
    if (uw_syntax_is(source, "string") && !uw_syntax_has(source, "escape_sequence")) {
        g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_is(callee, "member_expression")
                                                              ? uw_syntax_field(callee, "property")
                                                              : callee);
        if (name == NULL ||
            !g_strv_contains(UW_STRV("describe", "it", "test", "log", "debug", "resolve"), name))
            load_unseen(at, source);
    }
    /* So does an AMD module's list. */
    if (uw_syntax_equals(at.syntax, callee, "define"))
        UW_SYNTAX_EACH (item, uw_syntax_find(uw_syntax_field(call, "arguments"), "array"))
            if (uw_syntax_is(item, "string"))
                load_unseen(at, item);
    return NULL;
}
