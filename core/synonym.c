#include "core/synonym.h"

#include <string.h>

#define QUOTE_LIMIT 200

void uw_draft_add_synonym(UwDraft *draft, UwShapeId owner, UwSynonym synonym)
{
    if (synonym.name == NULL || synonym.original == NULL || ts_node_is_null(synonym.code) ||
        strcmp(synonym.name, synonym.original) == 0)
        return;
    UwSpan span = uw_syntax_span(synonym.code);
    const char *bytes = g_bytes_get_data(synonym.syntax->text, NULL);
    g_autofree char *code = g_strndup(bytes + span.start, MIN(span.end - span.start, QUOTE_LIMIT));
    code[strcspn(code, "\r\n")] = '\0';
    uw_draft_add(draft, owner,
                 (UwDraftMember){UW_ROLE_SYNONYM, synonym.name, .note = code, .file = synonym.file,
                                 .line = ts_node_start_point(synonym.code).row + 1,
                                 .spelling = synonym.original});
}
