#include "core/guarantee.h"

void uw_draft_guarantee(UwDraft *draft, UwShapeId owner, UwGuarantee guarantee)
{
    g_autofree char *name = g_strconcat(UW_GUARANTEE, guarantee.topic, NULL);
    uw_draft_add(draft, owner,
                 (UwDraftMember){UW_ROLE_TYPE, name, guarantee.shared,
                                 guarantee.is_on_demand ? UW_MEMBER_OPTIONAL : 0, guarantee.text,
                                 .spelling = guarantee.subject});
}

void uw_term_rely(UwTerm *value, const char *topic, UwSpan span)
{
    if (value == NULL || value->kind == UW_TERM_LITERAL || value->kind == UW_TERM_NOTHING)
        return;
    g_autofree char *name = g_strconcat(UW_GUARANTEE, topic, NULL);
    uw_graph_add(value->graph, (UwTerm){UW_TERM_MEMBER, UW_ROLE_TYPE, UW_TERM_FOLLOWED, name,
                                        .span = span, .of = value});
}
