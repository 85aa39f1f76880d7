#include "impact/calls.h"

#include "impact/code.h"

#include <string.h>

bool uw_advisory_names_symbols(const UwAdvisory *advisory)
{
    return advisory->symbols->len > 0 && !uw_strings_has(advisory->symbols, "*");
}

/* The word of a qualified name that ends at or before `*end`, which moves to its start. */
static char *word_before(const char *name, const char **end)
{
    while (*end > name && !uw_code_is_letter((*end)[-1]))
        --*end;
    const char *stop = *end;
    while (*end > name && uw_code_is_letter((*end)[-1]))
        --*end;
    return g_strndup(*end, stop - *end);
}

/* Whether the view is, or inherits from, a type of that name. One whose type is not known may be.
 */
static bool may_be(const UwView *view, const char *type)
{
    const UwShape *shape = NULL;
    for (unsigned i = 0; (shape = uw_view_shape(view, i)) != NULL; i++) {
        const char *end = shape->name + strlen(shape->name);
        g_autofree char *own = word_before(shape->name, &end);
        if (strcmp(own, type) == 0)
            return true;
    }
    return uw_view_is_vague(view);
}

/* A function may be exported from another module than the one that defines it, so only a type's
 * name, told by its capital, has to agree. */
static bool is_meant(const char *symbol, const UwUse *use)
{
    const char *end = symbol + strlen(symbol);
    g_autofree char *name = word_before(symbol, &end);
    if (strcmp(name, use->term->name) != 0)
        return false;
    g_autofree char *owner = word_before(symbol, &end);
    const UwView *view = use->value->old, *instance = uw_view_instance(view);
    return may_be(view, owner) || (instance != NULL && may_be(instance, owner)) ||
           (!g_ascii_isupper(*owner) && use->value->resolved == UW_RESOLVED_IMPORT) ||
           uw_view_find(view, UW_ROLE_VALUE, name).is_abstract;
}

void uw_calls_find(const UwFlow *flow, const UwAdvisory *advisory, GPtrArray *sites)
{
    UW_EACH (const UwUse, use, flow->uses) {
        const UwTerm *term = use->term;
        bool is_member = term->kind == UW_TERM_MEMBER && term->name != NULL &&
                         term->role == UW_ROLE_VALUE &&
                         (!(term->flags & UW_TERM_TENTATIVE) || uw_flow_is_known(term));
        UW_EACH (const char, symbol, is_member ? advisory->symbols : NULL) {
            if (strstr(symbol, term->name) == NULL || !is_meant(symbol, use))
                continue;
            UwSite *site = uw_sites_add(sites, term->graph->path);
            site->span = term->span;
            site->symbol = g_strdup(symbol);
            site->rule = g_strdup(advisory->id);
            site->message = g_strdup_printf("%s names `%s`", advisory->id, symbol);
            break;
        }
    }
}
