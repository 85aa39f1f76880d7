/* Deprecations: decorators, warnings, and code that only raises. */
#include "core/synonym.h"
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define NOTE_LIMIT 600
/* Parts of the names of what warns or raises. */
#define HELPERS UW_STRV("warn", "raise", "removed", "fail", "renamed", "replaced", "obsolete")

static bool spells_any(UwPyPlace at, TSNode node, const char *const *parts)
{
    for (; *parts != NULL; parts++)
        if (uw_py_spells(at.syntax, node, *parts))
            return true;
    return false;
}

static UwPyMark quote(UwPyPlace at, TSNode node, bool raises)
{
    g_autofree char *text = uw_syntax_text(at.syntax, node);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *c = text; *c != '\0'; c++)
        if (!g_ascii_isspace(*c) || !g_ascii_isspace(c[1]))
            g_string_append_c(line, g_ascii_isspace(*c) ? ' ' : *c);
    return (UwPyMark){uw_py_keep(at.reader, uw_text_one_line(line->str, NOTE_LIMIT)), at.path,
                      ts_node_start_point(node).row + 1, raises};
}

static bool names_deprecation(UwPyPlace at, TSNode node)
{
    return spells_any(at, uw_py_last_name(node), UW_STRV("deprecat", "Deprecat"));
}

/* Whether a decorator or a helper is about some of a function's arguments only. */
static bool is_about_arguments(UwPyPlace at, TSNode node)
{
    return spells_any(at, uw_py_last_name(node),
                      UW_STRV("arg", "param", "kw", "keyword", "option", "positional", "alias"));
}

static TSNode statement_before(TSNode statement)
{
    do
        statement = ts_node_prev_named_sibling(statement);
    while (uw_syntax_is(statement, "comment"));
    return statement;
}

/* The call, or else the statement just before it that sets its message. */
static TSNode with_message(UwPyPlace at, TSNode call)
{
    TSNode message = uw_py_argument(call, 0);
    if (!uw_syntax_is(message, "identifier"))
        return call;
    g_autofree char *name = uw_syntax_text(at.syntax, message);
    TSNode before = uw_syntax_child(statement_before(ts_node_parent(call)), 0);
    return uw_syntax_equals(at.syntax, uw_syntax_field(before, "left"), name) ? before : call;
}

static UwPyMark call_mark(UwPyPlace at, TSNode call)
{
    TSNode name = uw_py_last_name(call);
    if (uw_py_is_named(at.syntax, call, UW_STRV("warn", "warn_explicit"))) {
        bool deprecates = spells_any(at, call, UW_STRV("eprecat", "FutureWarning", "RemovedIn"));
        return deprecates ? quote(at, with_message(at, call), false) : (UwPyMark){0};
    }
    if (!names_deprecation(at, call) && !spells_any(at, name, HELPERS))
        return (UwPyMark){0};
    /* A helper of the package's does it, and the call has the words. */
    UwPyBinding *helper = uw_py_resolve(at, uw_syntax_field(call, "function"));
    UwPyMark done =
        helper != NULL && helper->kind == UW_PY_FUNCTION ? uw_py_mark(helper) : (UwPyMark){0};
    bool says_so = names_deprecation(at, call) && !is_about_arguments(at, call) &&
                   !spells_any(at, name, UW_STRV("check", "maybe", "handle", "_if")) &&
                   uw_py_primitive(at.syntax, uw_py_argument(call, 0)) != NULL;
    return done.note != NULL || says_so ? quote(at, call, done.raises) : done;
}

/* A method that subclasses must supply raises too, but says nothing of a removal. */
static bool is_placeholder(UwPyPlace at, TSNode statement)
{
    return uw_py_spells(at.syntax, statement, "NotImplemented") &&
           !spells_any(at, statement, UW_STRV("emoved", "eprecat", "no longer"));
}

UwPyMark uw_py_block_mark(UwPyPlace at, TSNode block)
{
    UwPyMark mark = {0};
    if (!spells_any(at, block, HELPERS) && !uw_py_spells(at.syntax, block, "eprecat"))
        return mark;
    bool may_have_left = false;
    UW_SYNTAX_EACH (statement, block) {
        if (uw_syntax_is(statement, "raise_statement"))
            return may_have_left || is_placeholder(at, statement) ? mark
                                                                  : quote(at, statement, true);
        bool is_simple =
            uw_syntax_is_any(statement, UW_STRV("expression_statement", "return_statement"));
        TSNode call = is_simple ? uw_syntax_child(statement, 0) : (TSNode){0};
        UwPyMark found = uw_syntax_is(call, "call") ? call_mark(at, call) : (UwPyMark){0};
        if (found.raises && !may_have_left)
            return found;
        mark = mark.note == NULL && !found.raises && !may_have_left ? found : mark;
        may_have_left |= !is_simple &&
                         !g_str_has_suffix(uw_syntax_type(statement), "_definition") &&
                         spells_any(at, statement, UW_STRV("return", "yield"));
    }
    return mark;
}

static UwPyMark read_mark(UwPyBinding *binding)
{
    UwPyPlace at = binding->at;
    UwPyMark mark = {0};
    if (binding->kind == UW_PY_FUNCTION)
        mark = uw_py_block_mark(at, uw_syntax_field(uw_py_definition(binding->node), "body"));
    if (binding->kind == UW_PY_MODULE && uw_py_inner(binding) != NULL) {
        at = binding->at;
        at.scope = binding->inner;
        mark = uw_py_block_mark(at, binding->node);
    }
    if (mark.raises) {
        TSNode definition = uw_py_definition(binding->node);
        mark.is_meant = !spells_any(at, definition, UW_STRV("emoved", "eprecat", "no longer")) &&
                        (spells_any(at, uw_syntax_field(definition, "return_type"),
                                    UW_STRV("NoReturn", "Never")) ||
                         spells_any(at, uw_syntax_field(definition, "name"),
                                    UW_STRV("abort", "error", "exit", "fail", "raise", "throw")));
        return mark;
    }
    UW_SYNTAX_EACH (part, uw_syntax_is(binding->node, "decorated_definition") ? binding->node
                                                                              : (TSNode){0}) {
        TSNode decorator = uw_syntax_is(part, "decorator") ? uw_syntax_child(part, 0) : (TSNode){0};
        if (names_deprecation(at, decorator) && !is_about_arguments(at, decorator))
            return quote(at, part, false);
    }
    if (binding->kind == UW_PY_VALUE && uw_syntax_is(binding->node, "call") &&
        !binding->is_attribute) {
        TSNode callee = uw_syntax_field(binding->node, "function");
        if (names_deprecation(at, callee) && !is_about_arguments(at, callee))
            return quote(at, binding->node, false);
    }
    return mark;
}

UwPyMark uw_py_mark(UwPyBinding *binding)
{
    if (binding->is_marked || !uw_py_descend(binding->at.reader))
        return binding->mark;
    binding->is_marked = true;
    UwPyBinding *target = uw_py_follow(binding);
    binding->mark = target != binding ? uw_py_mark(target) : read_mark(binding);
    if (binding->code != NULL && binding->code->kind != UW_PY_IMPORT) {
        UwPyMark done = uw_py_mark(binding->code);
        binding->mark = binding->mark.note == NULL || done.raises ? done : binding->mark;
    }
    binding->at.reader->depth--;
    return binding->mark;
}

static void add_mark(GHashTable *marks, UwPyPlace at, char *name, UwPyMark mark)
{
    const char *kept = uw_py_keep(at.reader, name);
    if (uw_py_is_dotted(kept) && mark.note != NULL)
        g_hash_table_insert(marks, (void *)kept, g_memdup2(&mark, sizeof mark));
}

/* The argument that `if a:`, `if a is not None:` or `if "a" in kwargs:` asks for, or NULL. */
static char *asked_argument(UwPyPlace at, TSNode condition, const GArray *parameters)
{
    bool compares = uw_syntax_is(condition, "comparison_operator");
    TSNode left = compares ? uw_syntax_child(condition, 0) : condition;
    TSNode sign = uw_syntax_field(condition, "operators");
    bool is_key = uw_syntax_is(sign, "in");
    if (compares && !is_key && !uw_syntax_is_any(sign, UW_STRV("is not", "!=")))
        return NULL;
    g_autofree char *name =
        uw_syntax_text(at.syntax, is_key ? uw_syntax_child(condition, 1) : left);
    for (size_t i = 0; name != NULL && i < parameters->len; i++) {
        const UwPyParameter *parameter = &g_array_index(parameters, UwPyParameter, i);
        if (uw_syntax_equals(at.syntax, parameter->name, name) &&
            (is_key ? parameter->passing & UW_PY_REST : !ts_node_is_null(parameter->fallback)))
            return is_key ? uw_py_string(at.syntax, left) : g_steal_pointer(&name);
    }
    return NULL;
}

/* The key of `a = kwargs.pop("a", None)`, where the `if` right after it asks for `a`; or NULL. */
static char *popped_argument(UwPyPlace at, TSNode before, TSNode condition)
{
    TSNode assignment = uw_syntax_child(before, 0), call = uw_syntax_field(assignment, "right");
    bool compares = uw_syntax_is(uw_syntax_field(condition, "operators"), "is not");
    g_autofree char *asked =
        uw_syntax_text(at.syntax, compares ? uw_syntax_child(condition, 0) : condition);
    if (asked == NULL || !uw_syntax_is(call, "call") ||
        !uw_py_is_named(at.syntax, call, UW_STRV("pop", "get")) ||
        !uw_syntax_equals(at.syntax, uw_syntax_field(assignment, "left"), asked))
        return NULL;
    return uw_py_string(at.syntax, uw_py_argument(call, 0));
}

void uw_py_keyword_marks(UwPyBinding *function, GHashTable *marks)
{
    UwPyPlace at = function->at;
    TSNode definition = uw_py_definition(function->node),
           body = uw_syntax_field(definition, "body");
    UW_SYNTAX_EACH (part, ts_node_eq(definition, function->node) ? (TSNode){0} : function->node) {
        TSNode call = uw_syntax_is(part, "decorator") ? uw_syntax_child(part, 0) : (TSNode){0};
        if (!is_about_arguments(at, call) ||
            !(names_deprecation(at, call) ||
              uw_py_spells(at.syntax, uw_py_last_name(call), "rename")))
            continue;
        TSNode first = uw_py_argument(call, 0);
        if (uw_syntax_is(first, "keyword_argument"))
            first = uw_py_spells(at.syntax, uw_syntax_child(first, 0), "old")
                        ? uw_syntax_child(first, 1)
                        : (TSNode){0};
        add_mark(marks, at, uw_py_string(at.syntax, first), quote(at, part, false));
    }
    if (!spells_any(at, body, UW_STRV("warn", "eprecat", "emoved", "no longer")))
        return;
    g_autoptr(GArray) parameters = uw_py_parameters(definition);
    UW_SYNTAX_EACH (statement, body) {
        if (!uw_syntax_is(statement, "if_statement"))
            continue;
        TSNode block = uw_syntax_field(statement, "consequence");
        UwPyMark mark = uw_py_block_mark(at, block);
        if (mark.note == NULL ||
            (mark.raises && !spells_any(at, block, UW_STRV("emoved", "eprecat", "no longer"))))
            continue;
        TSNode condition = uw_syntax_field(statement, "condition");
        char *name = asked_argument(at, condition, parameters);
        if (name == NULL && parameters->len > 0 &&
            g_array_index(parameters, UwPyParameter, parameters->len - 1).passing ==
                (UW_PY_BY_NAME | UW_PY_REST))
            name = popped_argument(at, statement_before(statement), condition);
        add_mark(marks, at, name, mark);
    }
}

void uw_py_add_synonym(UwPyBinding *binding, const char *name, UwShapeId owner)
{
    UwPyBinding *target = uw_py_follow(binding);
    if ((target->kind != UW_PY_FUNCTION && target->kind != UW_PY_CLASS) ||
        strcmp(name, target->name) == 0)
        return;
    /* The assignment may be in the module that this one imports the name from. */
    UwPyBinding *written = uw_py_find(target->at.scope->owner, name);
    written = written != NULL && uw_py_follow(written) == target ? written : binding;
    if (!ts_node_is_null(written->node))
        uw_draft_add_synonym(binding->at.reader->draft, owner,
                             (UwSynonym){name, target->name, written->at.path, written->at.syntax,
                                         written->kind == UW_PY_VALUE
                                             ? ts_node_parent(written->node)
                                             : written->node});
}
