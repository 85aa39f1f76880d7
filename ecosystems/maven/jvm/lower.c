#include "ecosystems/maven/jvm/lower.h"

#include "core/lowering.h"
#include "ecosystems/maven/jvm/names.h"

#include <string.h>

#define SCOPE_LIMIT 200 /* of one block, which keeps look-ups short */
#define NAME_LIMIT 256
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$."

static const UwJvmRow *find_row(UwJvmDialect *dialect, TSNode node)
{
    if (g_once_init_enter(&dialect->index)) {
        GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
        for (const UwJvmRow *row = dialect->rows; row->type != NULL; row++)
            g_hash_table_insert(index, (void *)row->type, (void *)row);
        g_once_init_leave(&dialect->index, index);
    }
    return g_hash_table_lookup(dialect->index, uw_syntax_type(node));
}

UwTerm *uw_jvm_lower(UwJvmCode at, TSNode node)
{
    if (!uw_lowering_descend(at.graph, node, &at.depth))
        return NULL;
    const UwJvmRow *row = find_row(at.dialect, node);
    if (row != NULL)
        return row->lower(at, node);
    UW_SYNTAX_EACH (child, node)
        uw_graph_escape(uw_jvm_lower(at, child));
    return NULL;
}

UwTerm *uw_jvm_lower_last(UwJvmCode at, TSNode node)
{
    UwTerm *last = NULL;
    UW_SYNTAX_EACH (child, node)
        last = uw_jvm_lower(at, child);
    return last;
}

UwTerm *uw_jvm_lower_all(UwJvmCode at, TSNode node)
{
    uw_jvm_lower_last(at, node);
    return NULL;
}

UwTerm *uw_jvm_lower_any(UwJvmCode at, TSNode node)
{
    UwTerm *any = uw_jvm_term(at, node, (UwTerm){UW_TERM_JOIN});
    UW_SYNTAX_EACH (child, node)
        uw_term_flow(uw_jvm_lower(at, child), any);
    return any;
}

/* A variable is in scope only after its declaration, so its value may use an outer one of its name.
 */
UwTerm *uw_jvm_lower_statements(UwJvmCode at, TSNode node)
{
    UwTerm *last = NULL;
    unsigned scopes = 0;
    UW_SYNTAX_EACH (statement, node) {
        bool is_kotlin = uw_syntax_is(statement, "property_declaration");
        bool opens = (is_kotlin || uw_syntax_is(statement, "local_variable_declaration")) &&
                     scopes++ < SCOPE_LIMIT;
        UwJvmCode inside = opens ? uw_jvm_enter(at) : at;
        at.next = opens && is_kotlin ? inside.scope : NULL;
        last = uw_jvm_lower(at.next != NULL ? at : inside, statement);
        at.scope = inside.scope;
        at.next = NULL;
    }
    return last;
}

UwTerm *uw_jvm_lower_block(UwJvmCode at, TSNode node)
{
    return uw_jvm_lower_statements(uw_jvm_enter(at), node);
}

UwTerm *uw_jvm_skip(G_GNUC_UNUSED UwJvmCode at, G_GNUC_UNUSED TSNode node)
{
    return NULL;
}

const char *uw_jvm_word(UwJvmCode at, TSNode node)
{
    g_autofree char *text = uw_syntax_text(at.syntax, node);
    bool is_quoted = text != NULL && *text == '`' && strlen(text) > 2;
    if (is_quoted)
        text[strlen(text) - 1] = '\0';
    return g_string_chunk_insert_const(at.graph->strings, text != NULL ? text + is_quoted : "");
}

bool uw_jvm_is_variable(UwJvmCode at, const char *name)
{
    for (const UwTerm *scope = at.scope; scope != at.file; scope = scope->of)
        if (uw_term_find(scope, UW_ROLE_VALUE, name) != NULL)
            return true;
    return false;
}

bool uw_jvm_is_class_name(const char *name)
{
    return g_ascii_isupper(*name) && strpbrk(name, G_CSET_a_2_z) != NULL;
}

UwTerm *uw_jvm_term(UwJvmCode at, TSNode node, UwTerm term)
{
    term.span = uw_syntax_span(node);
    return uw_graph_add(at.graph, term);
}

UwTerm *uw_jvm_lower_name(UwJvmCode at, TSNode node)
{
    return uw_jvm_term(at, node,
                       (UwTerm){UW_TERM_NAME, .name = uw_jvm_word(at, node), .of = at.scope});
}

UwTerm *uw_jvm_join(UwJvmCode at, TSNode node, UwTerm *one, UwTerm *other)
{
    if (one == NULL || other == NULL)
        return one != NULL ? one : other;
    UwTerm *both = uw_jvm_term(at, node, (UwTerm){UW_TERM_JOIN});
    uw_term_flow(one, both);
    uw_term_flow(other, both);
    return both;
}

UwTerm *uw_jvm_member(UwJvmCode at, TSNode node, UwTerm *of, const char *name, UwTermFlags flags)
{
    return uw_jvm_term(at, node, (UwTerm){UW_TERM_MEMBER, UW_ROLE_VALUE, flags, name, .of = of});
}

UwTerm *uw_jvm_part(UwJvmCode at, TSNode node, UwTerm *of, UwMemberRole role)
{
    return of != NULL
               ? uw_jvm_term(at, node, (UwTerm){UW_TERM_MEMBER, role, UW_TERM_FOLLOWED, .of = of})
               : NULL;
}

static UwTerm *set_field(UwTerm *object, UwMemberRole role, UwTerm *value)
{
    UwTerm *field = uw_term_field(object, role, NULL);
    field->flags |= UW_TERM_DECLARED;
    uw_term_flow(value, field);
    return object;
}

UwTerm *uw_jvm_list(UwJvmCode at, TSNode node, UwTerm *element)
{
    return set_field(uw_jvm_term(at, node, (UwTerm){UW_TERM_OBJECT}), UW_ROLE_ELEMENT, element);
}

UwTerm *uw_jvm_literal(UwJvmCode at, TSNode node, const char *type)
{
    return uw_jvm_term(at, node, (UwTerm){UW_TERM_LITERAL, .name = type});
}

static UwTerm *import(UwJvmCode at, TSNode node, const char *name, UwTermFlags flags)
{
    return uw_jvm_term(
        at, node,
        (UwTerm){UW_TERM_IMPORT, .flags = flags, .name = name, .detail = at.dialect->mode});
}

/* NULL unless the node is a short name with dots. */
static char *dotted_text(UwJvmCode at, UwSpan span)
{
    const char *text = (const char *)g_bytes_get_data(at.syntax->text, NULL) + span.start;
    if (span.end <= span.start || span.end - span.start > NAME_LIMIT)
        return NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < span.end - span.start; i++) {
        if (g_ascii_isspace(text[i]) || text[i] == '`')
            continue;
        if ((guchar)text[i] < 0x80 && strchr(NAME_CHARACTERS, text[i]) == NULL)
            return NULL;
        g_string_append_c(name, text[i]);
    }
    return g_strdup(name->str);
}

UwTerm *uw_jvm_string(UwJvmCode at, TSNode node)
{
    UwSpan span = uw_syntax_span(node);
    g_autofree char *name =
        span.end > span.start ? dotted_text(at, (UwSpan){span.start + 1, span.end - 1}) : NULL;
    if (name != NULL && name[uw_jvm_package_length(name)] != '\0')
        import(at, node, name, UW_TERM_GUESSED);
    return uw_jvm_literal(at, node, "string");
}

void uw_jvm_exhaust(UwJvmCode at, TSNode node, UwTerm *subject)
{
    uw_jvm_member(at, node, subject, UW_JVM_CASES, UW_TERM_EXHAUSTIVE | UW_TERM_FOLLOWED);
}

static UwTerm *new_scope(UwJvmCode at, UwTerm *outer)
{
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .of = outer});
}

UwJvmCode uw_jvm_enter(UwJvmCode at)
{
    at.scope = new_scope(at, at.scope);
    at.owner = at.next = NULL;
    return at;
}

UwJvmCode uw_jvm_receive(UwJvmCode at, UwTerm *receiver)
{
    at.methods = new_scope(at, at.methods);
    uw_scope_include(at.scope, receiver, false);
    uw_scope_include(at.methods, receiver, false);
    return at;
}

UwJvmCode uw_jvm_start(const UwSyntax *syntax, UwGraph *graph, UwJvmDialect *dialect,
                       TSNode package)
{
    UwJvmCode at = {syntax, graph, dialect, .owner = graph->exports, .handled = " "};
    at.file = at.scope = at.methods = new_scope(at, NULL);
    g_autofree char *name = dotted_text(at, uw_syntax_span(package));
    uw_scope_include(at.file, import(at, package, name != NULL ? name : "", 0), false);
    return at;
}

UwTerm *uw_jvm_declare(UwJvmCode at, TSNode node, const char *name, UwTerm *value)
{
    UwTerm *field = uw_term_field(at.owner != NULL ? at.owner : at.scope, UW_ROLE_VALUE, name);
    /* A member hides none that is inherited, which may be a method or another overload. */
    bool inherits = at.owner != NULL && uw_term_find(at.owner, UW_ROLE_BASE, NULL) != NULL;
    field->flags |= inherits ? UW_TERM_STORES : UW_TERM_DECLARED;
    field->span = uw_syntax_span(node);
    uw_term_flow(value, field);
    return field;
}

void uw_jvm_import(UwJvmCode at, const GArray *parts, bool is_wildcard, TSNode alias)
{
    const TSNode *nodes = (const TSNode *)(void *)parts->data;
    if (parts->len + is_wildcard < 2)
        return;
    g_autoptr(GString) package = g_string_new(uw_jvm_word(at, nodes[0]));
    unsigned i = 1;
    for (; i + !is_wildcard < parts->len && !g_ascii_isupper(*uw_jvm_word(at, nodes[i])); i++)
        g_string_append_printf(package, ".%s", uw_jvm_word(at, nodes[i]));
    UwTerm *named = import(at, nodes[0], package->str, 0);
    if (i == parts->len)
        import(at, nodes[0], g_string_append(package, ".*")->str, 0);
    for (; i < parts->len; i++)
        named = uw_jvm_member(at, nodes[i], named, uw_jvm_word(at, nodes[i]), UW_TERM_IMPORTS);
    if (is_wildcard) {
        uw_scope_include(at.file, named, false);
        return;
    }
    bool has_alias = !ts_node_is_null(alias);
    UwTerm *variable =
        uw_term_field(at.file, UW_ROLE_VALUE, has_alias ? uw_jvm_word(at, alias) : named->name);
    variable->flags |= UW_TERM_DECLARED;
    variable->span = named->span;
    variable->stored = named;
    named->variable = variable;
    named->detail = has_alias ? NULL : " as ";
    uw_term_flow(named, variable);
}

UwTerm *uw_jvm_qualified(UwJvmCode at, TSNode object, TSNode name)
{
    g_autofree char *package = dotted_text(at, uw_syntax_span(object));
    if (package == NULL || !g_ascii_islower(*package) ||
        package[uw_jvm_package_length(package)] != '\0')
        return NULL;
    g_autofree char *head = g_strndup(package, strcspn(package, "."));
    if (uw_jvm_is_variable(at, head))
        return NULL;
    const char *word = uw_jvm_word(at, name);
    bool is_function = *at.dialect->mode != '\0' && strchr(package, '.') != NULL;
    if (g_strv_contains(UW_STRV("this", "super"), head) || !(g_ascii_isupper(*word) || is_function))
        return NULL;
    return uw_jvm_member(at, name, import(at, object, package, 0), word, 0);
}

UwTerm *uw_jvm_instance(UwJvmCode at, TSNode name, UwTerm *class, TSNode arguments)
{
    UwTerm *instance = uw_jvm_part(at, name, class, UW_ROLE_INSTANCE), *last = NULL;
    UW_SYNTAX_EACH (argument, arguments) {
        uw_graph_escape(last);
        last = uw_jvm_lower(at, argument);
    }
    if (last != NULL && uw_jvm_is_container(uw_jvm_word(at, name)))
        return uw_jvm_join(at, name, instance, uw_jvm_list(at, name, last));
    uw_graph_escape(last);
    return instance;
}

UwTerm *uw_jvm_typed(UwJvmCode at, TSNode node, UwTerm *type, UwTerm *value)
{
    if (type != NULL && value != NULL)
        uw_jvm_term(at, node, (UwTerm){UW_TERM_TYPED, .of = type, .stored = value});
    return type;
}

void uw_jvm_declare_type_variable(UwJvmCode at, TSNode name, UwTerm *bound)
{
    at.owner = NULL;
    uw_jvm_declare(
        at, name, uw_jvm_word(at, name),
        set_field(uw_jvm_term(at, name, (UwTerm){UW_TERM_OBJECT}), UW_ROLE_INSTANCE, bound));
}

/* The instance has the static members too, and the class finds them there. */
UwJvmCode uw_jvm_enter_class(UwJvmCode at, TSNode name)
{
    at = uw_jvm_enter(at);
    at.self = at.owner = uw_jvm_term(at, name, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_SUBCLASS});
    at.class = uw_jvm_term(at, name, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_SUBCLASS});
    set_field(at.class, UW_ROLE_INSTANCE, at.self);
    set_field(at.class, UW_ROLE_RESULT, at.self);
    uw_term_flow(at.self, uw_term_field(at.class, UW_ROLE_BASE, NULL));
    at = uw_jvm_receive(at, at.self);
    at.parent = at.base = at.function = NULL;
    return at;
}

UwJvmCode uw_jvm_enter_function(UwJvmCode at, TSNode name)
{
    at = uw_jvm_enter(at);
    at.function = uw_jvm_term(at, name, (UwTerm){UW_TERM_OBJECT});
    uw_term_field(at.function, UW_ROLE_RESULT, NULL);
    return at;
}

void uw_jvm_inherit(UwJvmCode at, TSNode node, UwTerm *type, bool is_abstract)
{
    if (type == NULL)
        return;
    type->flags |= type->kind == UW_TERM_MEMBER ? UW_TERM_SUBCLASS : 0;
    uw_term_flow(type, uw_term_field(at.self, UW_ROLE_BASE, NULL));
    uw_jvm_term(at, node,
                (UwTerm){UW_TERM_TYPED,
                         .flags = UW_TERM_SUBCLASS | (is_abstract ? UW_TERM_ABSTRACT : 0),
                         .of = type, .stored = at.self});
}

UwTerm *uw_jvm_parameter(UwJvmCode at, UwTerm *function, TSNode name, UwTerm *type)
{
    unsigned index = 0;
    while (index < G_MAXUINT8 && uw_term_parameter(function, index, false) != NULL)
        index++;
    UwTerm *parameter = uw_term_parameter(function, index, true);
    parameter->span = uw_syntax_span(name);
    return type != NULL ? uw_jvm_typed(at, name, type, parameter) : parameter;
}

void uw_jvm_declare_getter(UwJvmCode at, const char *name, UwTerm *value)
{
    /* It is not marked as declared, since it overrides nothing that the source shows. */
    uw_term_flow(set_field(uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .span = at.owner->span}),
                           UW_ROLE_RESULT, value),
                 uw_term_field(at.owner, UW_ROLE_VALUE, name));
}
