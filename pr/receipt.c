#include "pr/receipt.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/document.h"
#include "pr/text.h"

/* Raise it when a field goes or changes its meaning: every later release must still read this. */
#define RECEIPT_VERSION 1

static json_t *spell_upgraded(const GPtrArray *upgraded)
{
    json_t *list = json_array();
    UW_EACH (const UwUpgraded, each, upgraded)
        json_array_append_new(list,
                              json_pack("{so so so so}", "name", uw_json_string(each->name), "from",
                                        uw_json_string(each->from), "to", uw_json_string(each->to),
                                        "manifest", uw_json_string(each->workspace->manifest)));
    return list;
}

json_t *uw_proposal_document(const UwProposal *proposal)
{
    const UwUpgrade *upgrade = proposal->upgrade;
    json_t *document = proposal->change ? uw_document_change(proposal->change) : json_object();
    json_object_update(document, proposal->verification->summary);
    json_object_update_new(document, json_pack("{so so so so}", "base",
                                               uw_json_string(uw_tree_commit(upgrade->before)),
                                               "head", uw_json_string(proposal->head), "upgraded",
                                               spell_upgraded(upgrade->upgraded), "remarks",
                                               uw_json_strings(upgrade->remarks)));
    if (proposal->change != NULL)
        json_object_update_new(document, json_pack("{so si so}", "branch",
                                                   uw_json_string(proposal->branch), "model_calls",
                                                   0, "edits", uw_document_edits(upgrade->edits)));
    if (proposal->change != NULL)
        json_object_update_new(document, uw_impact_document(proposal->impact, proposal->change));
    if (uw_proposal_caveat(proposal) != NULL)
        json_object_set_new(document, "unproved", uw_json_string(uw_proposal_caveat(proposal)));
    return document;
}

static json_t *hash_of(UwTree *tree, const char *path)
{
    g_autoptr(GBytes) content = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL);
    g_autofree char *hash =
        content ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content) : NULL;
    return uw_json_string(hash);
}

static json_t *spell_files(const UwUpgrade *upgrade, const GPtrArray *paths)
{
    json_t *list = json_array();
    UW_EACH (const char, path, paths)
        json_array_append_new(list, json_pack("{so so so}", "path", uw_json_string(path), "before",
                                              hash_of(upgrade->before, path), "after",
                                              hash_of(upgrade->after, path)));
    return list;
}

char *uw_receipt_write(const UwContext *context, const UwProposal *proposal, GError **error)
{
    const UwUpgrade *upgrade = proposal->upgrade;
    json_t *body = json_pack("{si ss so so}", "receipt_version", RECEIPT_VERSION, "upwright",
                             UW_VERSION, "created", uw_json_moment(uw_clock_now()), "as_of",
                             uw_json_moment(context->settings->as_of));
    json_object_update_new(body, uw_proposal_document(proposal));
    json_object_set_new(body, "files", spell_files(upgrade, proposal->paths));
    json_object_set_new(body, "scratch_files", spell_files(upgrade, upgrade->scratch));
    json_object_update(body, proposal->verification->details);
    g_autoptr(json_t) receipt = uw_document_complete(body, proposal->gaps);
    g_autoptr(GBytes) text = uw_json_dump(receipt, true);

    /* Named by its content, so that none replaces another. */
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, text);
    g_autofree char *id =
        g_strndup(proposal->change != NULL ? proposal->change->id : "verify", 120);
    g_autofree char *name = g_strdup_printf("%s-%.12s.json", g_strdelimit(id, "/", '-'), hash);
    g_autofree char *path =
        g_build_filename(context->settings->state_folder, "receipts", name, NULL);
    return uw_file_write(path, text, error) ? g_steal_pointer(&path) : NULL;
}
