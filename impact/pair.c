#include "impact/pair.h"

#include "impact/between.h"
#include "impact/homes.h"

#include <string.h>

UwPair *uw_pair_new(const UwSearch *search)
{
    UwPair *pair = g_new(UwPair, 1);
    UwLinker *linker =
        uw_linker_new(search->context, search->ecosystem, search->inventory, search->sources);
    *pair = (UwPair){
        search, linker,
        .diff = {search->ecosystem, search->move->name,
                 uw_each_at(search->names, 0) != NULL ? search->names->pdata[0]
                                                      : search->import_name,
                 search->from, search->move->to, .viewer = uw_viewer_new(uw_linker_link, linker),
                 .homes = uw_homes_new(search), .new_name = uw_move_new_name(search->move)}};
    uw_diff_init(&pair->diff);
    return pair;
}

static bool read_releases(UwPair *pair, const UwSurfaceRequest *request)
{
    const UwSearch *search = pair->search;
    const UwMove *move = search->move;
    UwReleaseApi *apis = pair->apis;
    uw_release_api_clear(&apis[0]);
    uw_release_api_clear(&apis[1]);
    apis[0] = (UwReleaseApi){uw_search_installed(search)};
    apis[1] = (UwReleaseApi){move->target, true};
    apis[0].query = apis[1].query = uw_search_query(search);
    if (apis[0].release == NULL)
        return false;
    uw_releases_read(search->context, search->ecosystem, request, apis, 2);
    bool is_read = true;
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *release = g_strconcat(move->name, "@", apis[i].release->version, NULL);
        if (apis[i].error != NULL)
            uw_gaps_add_error(search->finding->unread, release, apis[i].error);
        is_read &= apis[i].surface != NULL;
    }
    return is_read;
}

bool uw_pair_read(UwPair *pair, const char *const *keys)
{
    UwDiff *diff = &pair->diff;
    const UwReleaseApi *apis = pair->apis;
    UwSurfaceRequest request = {.modules = keys};
    for (bool again = true; again; request.ignore_declarations = true) {
        if (!read_releases(pair, &request))
            return false;
        uw_between_free(pair->between);
        pair->between = uw_between_new(pair->search, &request);
        again = false;
        diff->ignores_declarations = request.ignore_declarations;
        diff->is_same_text = true;
        const UwShape *modules = uw_surface_modules(apis[0].surface);
        for (const UwMember *old = modules->members; old < modules->members + modules->count;
             old++) {
            const UwMember *new = uw_surface_module(apis[1].surface, old->name);
            if (new == NULL)
                continue;
            again |= (old->flags ^ new->flags) & UW_MEMBER_DECLARED && !request.ignore_declarations;
            diff->is_same_text &=
                (old->flags & new->flags &UW_MEMBER_DECLARED) && strcmp(old->file, new->file) == 0;
        }
    }
    uw_linker_expect(pair->linker, apis[0].surface);
    uw_linker_expect(pair->linker, apis[1].surface);
    diff->old = apis[0].surface;
    diff->new = apis[1].surface;
    const UwSearch *search = pair->search;
    if (pair->notes == NULL)
        pair->notes = uw_notes_find(search->context, search->ecosystem, search->move, search->from,
                                    search->finding->unread);
    diff->renames = pair->notes->renames;
    diff->noted = pair->notes->releases;
    return true;
}

void uw_pair_free(UwPair *pair)
{
    if (pair == NULL)
        return;
    uw_diff_clear(&pair->diff);
    uw_viewer_free(pair->diff.viewer);
    uw_between_free(pair->between);
    uw_homes_free(pair->diff.homes);
    uw_linker_free(pair->linker);
    uw_release_api_clear(&pair->apis[0]);
    uw_release_api_clear(&pair->apis[1]);
    uw_notes_free(pair->notes);
    g_free(pair);
}
