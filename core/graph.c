#include "core/graph.h"

#include <string.h>

static guint hash_field(const void *data)
{
    const UwTerm *field = data;
    return (g_direct_hash(field->of) >> 4) * 31 + field->role +
           (field->name != NULL ? g_str_hash(field->name) : 0);
}

static gboolean equal_fields(const void *left, const void *right)
{
    const UwTerm *a = left, *b = right;
    return a->of == b->of && a->role == b->role && g_strcmp0(a->name, b->name) == 0;
}

static void free_term(void *data)
{
    UwTerm *term = data;
    g_clear_pointer(&term->parts, g_ptr_array_unref);
    g_slist_free(term->targets);
    g_free(term);
}

UwGraph *uw_graph_new(const char *path)
{
    UwGraph *graph = g_new(UwGraph, 1);
    *graph = (UwGraph){
        .path = g_strdup(path),
        .terms = g_ptr_array_new_with_free_func(free_term),
        .escapes = g_ptr_array_new(),
        .fields = g_hash_table_new(hash_field, equal_fields),
        .words = g_hash_table_new(g_str_hash, g_str_equal),
        .strings = g_string_chunk_new(4 * UW_KIB),
    };
    graph->exports = uw_graph_add(graph, (UwTerm){UW_TERM_OBJECT});
    return graph;
}

UwTerm *uw_graph_add(UwGraph *graph, UwTerm term)
{
    term.graph = graph;
    term.name = term.name != NULL ? g_string_chunk_insert_const(graph->strings, term.name) : NULL;
    term.detail = term.detail ? g_string_chunk_insert_const(graph->strings, term.detail) : NULL;
    UwTerm *added = g_memdup2(&term, sizeof term);
    g_ptr_array_add(graph->terms, added);
    return added;
}

void uw_graph_escape(UwTerm *term)
{
    if (term != NULL && term->kind != UW_TERM_LITERAL && term->kind != UW_TERM_NOTHING)
        g_ptr_array_add(term->graph->escapes, term);
}

void uw_scope_include(UwTerm *scope, UwTerm *source, bool shadows)
{
    if (source == NULL)
        return;
    UwTerm *sources = uw_term_field(scope, UW_ROLE_QUALIFIER, shadows ? "before" : "after");
    sources->parts = sources->parts != NULL ? sources->parts : g_ptr_array_new();
    g_ptr_array_add(sources->parts, source);
}

/* Asks each source for the name. `last` is the member that was asked before, and that goes first.
 */
static UwTerm *ask_sources(UwTerm *use, const UwTerm *scope, const char *order, UwTerm *last)
{
    const UwTerm *sources = uw_term_find(scope, UW_ROLE_QUALIFIER, order);
    UW_EACH (UwTerm, source, sources != NULL ? sources->parts : NULL) {
        UwTermFlags flags = UW_TERM_TENTATIVE | (use->flags & (UW_TERM_STORES | UW_TERM_FOLLOWED));
        last = uw_graph_add(use->graph,
                            (UwTerm){UW_TERM_MEMBER, use->role, flags, use->name, .span = use->span,
                                     .of = source, .stored = use->stored, .rival = last});
        uw_term_flow(last, use);
    }
    return last;
}

static void resolve(UwTerm *use)
{
    const UwTerm *innermost = g_steal_pointer(&use->of);
    UwTerm *asked = NULL;
    for (const UwTerm *scope = innermost; scope != NULL && use->variable == NULL; scope = scope->of)
        if ((use->variable = uw_term_find(scope, use->role, use->name)) == NULL)
            asked = ask_sources(use, scope, "before", asked);
    if (use->variable == NULL) {
        for (const UwTerm *scope = innermost; scope != NULL; scope = scope->of)
            asked = ask_sources(use, scope, "after", asked);
    }
    use->rival = asked;
    if (use->variable == NULL) {
        if (asked == NULL)
            uw_graph_escape(use->stored);
        return;
    }
    use->variable->flags |= use->flags & UW_TERM_PINNED;
    uw_term_flow(use->variable, use);
    if (use->flags & UW_TERM_STORES) {
        use->variable->flags |= UW_TERM_PINNED;
        uw_term_flow(use->stored, use->variable);
    }
}

void uw_graph_close(UwGraph *graph)
{
    UW_EACH (UwTerm, term, graph->terms) {
        if (term->kind == UW_TERM_NAME) {
            g_hash_table_add(graph->words, (void *)term->name);
            resolve(term);
        }
    }
}

void uw_graph_free(UwGraph *graph)
{
    if (graph == NULL)
        return;
    g_free(graph->path);
    g_ptr_array_unref(graph->terms);
    g_ptr_array_unref(graph->escapes);
    g_hash_table_unref(graph->fields);
    g_hash_table_unref(graph->words);
    g_string_chunk_free(graph->strings);
    g_free(graph);
}

void uw_term_flow(UwTerm *from, UwTerm *to)
{
    if (from == NULL)
        to->flags |= UW_TERM_UNKNOWN;
    else if (from->kind != UW_TERM_NOTHING)
        from->targets = g_slist_prepend(from->targets, to);
}

static UwTerm *add_part(UwTerm *whole, UwTerm part)
{
    if (whole->parts == NULL)
        whole->parts = g_ptr_array_new();
    UwTerm *added = uw_graph_add(whole->graph, part);
    g_ptr_array_add(whole->parts, added);
    return added;
}

void uw_term_pass(UwTerm *call, UwTerm *argument, UwSpan span)
{
    uw_term_flow(argument,
                 add_part(call, (UwTerm){UW_TERM_JOIN, .span = span, .stored = argument}));
}

UwTerm *uw_term_find(const UwTerm *object, UwMemberRole role, const char *name)
{
    const UwTerm key = {.role = role, .name = name, .of = (UwTerm *)object};
    return object->parts != NULL ? g_hash_table_lookup(object->graph->fields, &key) : NULL;
}

UwTerm *uw_term_field(UwTerm *object, UwMemberRole role, const char *name)
{
    UwTerm *field = uw_term_find(object, role, name);
    if (field == NULL) {
        field = add_part(object, (UwTerm){UW_TERM_FIELD, role, .name = name, .span = object->span,
                                          .of = object});
        g_hash_table_add(object->graph->fields, field);
    }
    return field;
}

void uw_term_name_parameter(UwTerm *function, const char *name, UwTerm *parameter)
{
    uw_term_field(function, UW_ROLE_KEYWORDS, name)->stored = parameter;
}

UwTerm *uw_term_parameter(UwTerm *function, unsigned index, bool add)
{
    char name[16];
    g_snprintf(name, sizeof name, "%u", index);
    return add ? uw_term_field(function, UW_ROLE_PARAMETER, name)
               : uw_term_find(function, UW_ROLE_PARAMETER, name);
}
