/* The statements of a package's files: what they declare, import and export. */
#include "core/synonym.h"
#include "ecosystems/npm/js/reader.h"

#include <string.h>

/* One statement, as far as it has been unwrapped. */
typedef struct {
    TSNode whole, node;
    UwShapeId owner; /* of what it declares */
    bool is_default;
} Statement;

static void read_statement(UwJsPlace at, Statement statement);

static void add_alias(UwJsPlace at, UwShapeId owner, TSNode node, const char *name,
                      UwShapeKind kind, const char *target, UwShapeId of)
{
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++)
        uw_js_add(at, owner, node,
                  (UwDraftMember){role, name, uw_draft_leaf(at.draft, kind, role, target, of),
                                  UW_MEMBER_ALIAS});
}

static void declare(UwJsPlace at, Statement statement, UwMemberRole role, UwShapeId shape)
{
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(statement.node, "name"));
    uw_js_add(at, statement.owner, statement.whole, (UwDraftMember){role, name, shape});
    if (statement.is_default)
        uw_js_add(at, at.space->exports, statement.whole, (UwDraftMember){role, "default", shape});
}

void uw_js_bind(UwJsPlace at, UwShapeId owner, TSNode statement, TSNode pattern, UwShapeId shape)
{
    if (ts_node_is_null(pattern) || at.depth++ > UW_JS_DEPTH_LIMIT)
        return;
    if (uw_syntax_is_any(pattern, UW_STRV("identifier", "shorthand_property_identifier_pattern"))) {
        g_autofree char *name = uw_syntax_text(at.syntax, pattern);
        if (!at.is_typed)
            uw_js_remember(at, at.variables->owner, name, shape = uw_js_as_object(at, shape));
        uw_js_add(at, owner, statement, (UwDraftMember){UW_ROLE_VALUE, name, shape});
        return;
    }
    UW_SYNTAX_EACH (part, pattern) {
        TSNode key = uw_syntax_is(part, "pair_pattern") ? uw_syntax_field(part, "key") : part;
        TSNode target = uw_syntax_is(part, "pair_pattern") ? uw_syntax_field(part, "value") : part;
        bool is_named = uw_syntax_is_any(
            key, UW_STRV("property_identifier", "shorthand_property_identifier_pattern"));
        g_autofree char *name = is_named ? uw_syntax_text(at.syntax, key) : NULL;
        uw_js_bind(at, owner, statement, target,
                   is_named ? uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_VALUE, name, shape)
                            : uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL));
        if (uw_syntax_is_any(pattern, UW_STRV("assignment_pattern", "object_assignment_pattern")))
            break;
    }
}

static void read_variables(UwJsPlace at, Statement statement)
{
    UW_SYNTAX_EACH (declarator, statement.node) {
        TSNode type = uw_syntax_field(declarator, "type");
        TSNode value = uw_syntax_field(declarator, "value");
        UwShapeId shape = at.is_typed ? uw_js_type(at, ts_node_is_null(type) ? value : type)
                                      : uw_js_value(at, value);
        uw_js_bind(at, statement.owner, statement.whole, uw_syntax_field(declarator, "name"),
                   shape);
    }
}

/* Functions are hoisted, so code may have added to one before its declaration. */
static UwShapeId named_object(UwJsPlace at, TSNode declaration)
{
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(declaration, "name"));
    if (at.is_typed || name == NULL)
        return uw_js_object(at, name);
    if (uw_js_recall(at, at.variables->owner, name) == 0)
        uw_js_remember(at, at.variables->owner, name, uw_js_object(at, name));
    return uw_js_recall(at, at.variables->owner, name);
}

static void read_function(UwJsPlace at, Statement statement)
{
    UwShapeId function = named_object(at, statement.node);
    uw_js_read_function(at, statement.node, statement.whole, function);
    declare(at, statement, UW_ROLE_VALUE, function);
}

static void read_class(UwJsPlace at, Statement statement)
{
    UwShapeId class = named_object(at, statement.node);
    uw_js_read_class(at, statement.node, class);
    declare(at, statement, UW_ROLE_VALUE, class);
    declare(at, statement, UW_ROLE_TYPE, uw_js_instance(at, class));
}

static void read_type(UwJsPlace at, Statement statement)
{
    declare(at, statement, UW_ROLE_TYPE, uw_js_declared_type(at, statement.node));
}

static void read_enum(UwJsPlace at, Statement statement)
{
    UwShapeId object = named_object(at, statement.node);
    UwShapeId value = uw_js_leaf(at, UW_SHAPE_PRIMITIVE, "enum");
    UW_SYNTAX_EACH (member, uw_syntax_field(statement.node, "body")) {
        bool is_bare = !uw_syntax_is(member, "enum_assignment");
        g_autofree char *name = uw_js_key(at.syntax, is_bare ? member : uw_js_member_name(member));
        for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++)
            uw_js_add(at, object, member, (UwDraftMember){role, name, value});
    }
    declare(at, statement, UW_ROLE_VALUE, object);
    declare(at, statement, UW_ROLE_TYPE, value);
}

/* Blocks of one name add up to one namespace. */
static UwJsSpace *namespace_of(UwJsPlace at, UwShapeId owner, TSNode whole, const char *name)
{
    g_autofree char *key = g_strdup_printf("%u %s", owner, name);
    bool is_new = !g_hash_table_contains(at.reader->spaces, key);
    UwJsSpace *space = uw_js_space(at.reader, key);
    if (is_new)
        uw_js_add(at, owner, whole,
                  (UwDraftMember){UW_ROLE_VALUE, name, space->exports, UW_MEMBER_NAMESPACE});
    return space;
}

static void read_namespace(UwJsPlace at, Statement statement)
{
    TSNode name = uw_syntax_field(statement.node, "name");
    g_autofree char *text = uw_js_key(at.syntax, name);
    if (text == NULL || *text == '\0')
        return;
    if (uw_syntax_is(name, "string")) {
        g_autofree char *key = g_strconcat("module ", text, NULL);
        at.space = *text == '.' ? uw_js_relative_space(at, text) : uw_js_space(at.reader, key);
    } else {
        g_auto(GStrv) parts = g_strsplit(text, ".", -1);
        for (char **part = parts; *part != NULL; part++) {
            at.space = namespace_of(at, statement.owner, statement.whole, *part);
            statement.owner = at.space->declared;
        }
    }
    if (at.space != NULL)
        uw_js_read_block(at, uw_syntax_field(statement.node, "body"));
}

static void read_import(UwJsPlace at, Statement statement)
{
    TSNode clause = uw_syntax_child(statement.node, 0);
    bool requires = uw_syntax_is(clause, "import_require_clause");
    g_autofree char *specifier =
        uw_js_string(at.syntax, uw_syntax_field(requires ? clause : statement.node, "source"));
    UwShapeId module = uw_js_load(at, specifier, requires ? UW_JS_REQUIRE : UW_JS_IMPORT);
    UW_SYNTAX_EACH (part, clause) {
        bool is_bare = uw_syntax_is(part, "identifier");
        g_autofree char *local =
            uw_syntax_text(at.syntax, is_bare ? part : uw_syntax_child(part, 0));
        if (is_bare && !requires) {
            add_alias(at, statement.owner, part, local, UW_SHAPE_PATH, "default", module);
        } else if (is_bare || uw_syntax_is(part, "namespace_import")) {
            UwShapeId type = uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_TYPE, "default",
                                           uw_js_load(at, specifier, UW_JS_IMPORT));
            uw_draft_add(at.draft, statement.owner, (UwDraftMember){UW_ROLE_VALUE, local, module});
            uw_draft_add(at.draft, statement.owner,
                         (UwDraftMember){UW_ROLE_TYPE, local, type, UW_MEMBER_ALIAS});
        }
        UW_SYNTAX_EACH (item, uw_syntax_is(part, "named_imports") ? part : (TSNode){0}) {
            g_autofree char *name = uw_js_key(at.syntax, uw_syntax_field(item, "name"));
            g_autofree char *alias = uw_js_key(at.syntax, uw_syntax_field(item, "alias"));
            add_alias(at, statement.owner, item, alias ? alias : name, UW_SHAPE_PATH, name, module);
        }
    }
}

/* `import A = B.C`. */
static void read_import_alias(UwJsPlace at, Statement statement)
{
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_child(statement.node, 0));
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++) {
        UwShapeId target = uw_js_reference(at, uw_syntax_child(statement.node, 1), role);
        uw_js_add(at, statement.owner, statement.whole,
                  (UwDraftMember){role, name, target, UW_MEMBER_ALIAS});
    }
}

static void read_export_list(UwJsPlace at, TSNode node)
{
    TSNode source = uw_syntax_field(node, "source");
    TSNode list = uw_syntax_find(node, "export_clause");
    TSNode whole = uw_syntax_find(node, "namespace_export");
    g_autofree char *specifier = uw_js_string(at.syntax, source);
    bool is_local = ts_node_is_null(source);
    UwShapeId from = is_local ? at.scope : uw_js_load(at, specifier, UW_JS_IMPORT);
    UW_SYNTAX_EACH (item, list) {
        g_autofree char *name = uw_js_key(at.syntax, uw_syntax_field(item, "name"));
        g_autofree char *alias = uw_js_key(at.syntax, uw_syntax_field(item, "alias"));
        add_alias(at, at.space->exports, item, alias != NULL ? alias : name,
                  is_local ? UW_SHAPE_NAME : UW_SHAPE_PATH, name, from);
        uw_draft_add_synonym(at.draft, at.space->exports,
                             (UwSynonym){alias, name, at.file->path, at.syntax, item});
    }
    if (!ts_node_is_null(whole)) {
        g_autofree char *name = uw_js_key(at.syntax, uw_syntax_child(whole, 0));
        uw_js_add(at, at.space->exports, node,
                  (UwDraftMember){UW_ROLE_VALUE, name != NULL ? name : "default", from});
    } else if (ts_node_is_null(list) && !is_local) {
        UwShapeId rest = uw_draft_shape(at.draft, UW_SHAPE_OMIT, NULL, from);
        uw_draft_link(at.draft, rest, UW_ROLE_ARGUMENT,
                      uw_js_leaf(at, UW_SHAPE_LITERAL, "default"));
        uw_draft_link(at.draft, at.space->exports, UW_ROLE_BASE, rest);
    }
}

static void read_export(UwJsPlace at, Statement statement)
{
    TSNode node = statement.node;
    TSNode declaration = uw_syntax_field(node, "declaration");
    TSNode value = uw_syntax_field(node, "value");
    bool is_default = uw_js_exports_default(at.syntax, node);
    if (!ts_node_is_null(declaration)) {
        UwShapeId owner = is_default ? at.scope : at.space->declared;
        read_statement(at, (Statement){node, declaration, owner, is_default});
    } else if (uw_syntax_is(value, "identifier")) {
        g_autofree char *name = uw_syntax_text(at.syntax, value);
        add_alias(at, at.space->exports, node, "default", UW_SHAPE_NAME, name, at.scope);
    } else if (uw_syntax_is(value, "class")) {
        read_class(at, (Statement){node, value, at.scope, true});
    } else if (is_default) {
        uw_js_add(at, at.space->exports, node,
                  (UwDraftMember){UW_ROLE_VALUE, "default", uw_js_value(at, value)});
    } else if (uw_syntax_has(node, "=")) {
        at.space->assigned = uw_js_reference(at, uw_syntax_child(node, 0), UW_ROLE_VALUE);
        at.space->assigned_type = uw_js_reference(at, uw_syntax_child(node, 0), UW_ROLE_TYPE);
    } else {
        read_export_list(at, node);
    }
}

static void read_inner(UwJsPlace at, Statement statement)
{
    UW_SYNTAX_EACH (inner, statement.node) {
        Statement next = statement;
        next.node = inner;
        read_statement(at, next);
    }
}

/* In a declaration file, a bare block is `global {}`. */
static void read_braces(UwJsPlace at, Statement statement)
{
    at.space = at.is_typed ? at.reader->global : at.space;
    if (at.is_typed)
        uw_js_read_block(at, statement.node);
    else
        read_inner(at, statement);
}

static void read_return(UwJsPlace at, Statement statement)
{
    UwShapeId value = uw_js_value(at, uw_syntax_child(statement.node, 0));
    if (at.returned != NULL)
        *at.returned = value;
}

/* Conditions and `catch` parameters do nothing to the exports. */
static void read_branches(UwJsPlace at, Statement statement)
{
    UW_SYNTAX_EACH (part, statement.node)
        if (!uw_syntax_is_any(part, UW_STRV("parenthesized_expression", "identifier")))
            read_statement(at, (Statement){part, part, statement.owner});
}

static void read_statement(UwJsPlace at, Statement statement)
{
    static const struct {
        const char *type;
        void (*read)(UwJsPlace at, Statement statement);
    } readers[] = {
        {"export_statement", read_export},
        {"import_statement", read_import},
        {"import_alias", read_import_alias},
        {"ambient_declaration", read_inner},
        {"expression_statement", read_inner},
        {"interface_declaration", read_type},
        {"type_alias_declaration", read_type},
        {"lexical_declaration", read_variables},
        {"variable_declaration", read_variables},
        {"function_signature", read_function},
        {"function_declaration", read_function},
        {"generator_function_declaration", read_function},
        {"class_declaration", read_class},
        {"abstract_class_declaration", read_class},
        {"enum_declaration", read_enum},
        {"internal_module", read_namespace},
        {"module", read_namespace},
        {"statement_block", read_braces},
        {"return_statement", read_return},
        {"if_statement", read_branches},
        {"else_clause", read_branches},
        {"try_statement", read_branches},
        {"catch_clause", read_branches},
    };
    if (at.depth++ > UW_JS_DEPTH_LIMIT) {
        uw_js_mark_open(
            at, at.file->assigned ? uw_js_as_object(at, at.file->assigned) : at.space->declared,
            "nests too deeply");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (uw_syntax_is(statement.node, readers[i].type)) {
            readers[i].read(at, statement);
            return;
        }
    }
    if (!at.is_typed)
        uw_js_value(at, statement.node);
}

void uw_js_read_block(UwJsPlace at, TSNode block)
{
    at.scope = uw_draft_shape(at.draft, UW_SHAPE_OBJECT, NULL, at.scope);
    uw_draft_link(at.draft, at.scope, UW_ROLE_BASE, at.space->declared);
    UwJsVariable variables = {at.scope, at.variables};
    at.variables = &variables;
    if (!ts_node_is_null(block) && ts_node_has_error(block))
        uw_js_mark_open(at, at.space->declared, "does not parse");
    /* Declarations are all exported, unless there is a list of those that are. */
    bool exports_all = at.is_typed;
    UW_SYNTAX_EACH (node, block) {
        if (uw_syntax_is(node, "function_declaration"))
            named_object(at, node);
        else if (uw_syntax_is(node, "export_statement") && !uw_syntax_has(node, "namespace"))
            exports_all &= !ts_node_is_null(uw_syntax_field(node, "declaration"));
    }
    UW_SYNTAX_EACH (node, block) {
        bool is_import = uw_syntax_is_any(node, UW_STRV("import_statement", "import_alias"));
        read_statement(
            at, (Statement){node, node, exports_all && !is_import ? at.space->declared : at.scope});
    }
}
